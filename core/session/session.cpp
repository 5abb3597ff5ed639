#include "core/session/session.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <new>

#include "core/engine/gpu/backend.hpp"
#include "core/platform/installation.hpp"
#include "core/platform/interruption.hpp"
#include "core/platform/machine_memory.hpp"
#include "core/platform/parallel.hpp"
#include "core/platform/process.hpp"
#include "core/report/text_report.hpp"

namespace gridlens::session {

Session::Session(const Limits& limits, bool needsGpu) {
  reserveStacks(limits.nesting);
  setLimits(limits);
  if (needsGpu) m_gpuStart = gpu::warmUp();
}

std::uint64_t memoryBudgetOfMachine() { return std::max(machineMemory() / 2, Limits().memoryBytes); }

int withCtrlC(const std::function<int(const CtrlC&)>& work) {
  Interruption interruption{};
  const int status = work({interruption.token(), [&] { interruption.listen(); }});
  interruption.passOn();
  return status;
}

std::string diagnosticText(const Diagnostic& diagnostic, const Source& source, TextStyle style) {
  return textReport(diagnostic, source.file, source.text, style);
}

Error errorOf(const std::exception& failure, const std::string& file) {
  if (dynamic_cast<const std::bad_alloc*>(&failure)) return Error("out of memory", file);
  return Error(std::string("internal error: ") + failure.what(), file);
}

void handOverToWindow(std::vector<std::string> words) {
  words.insert(words.begin(), besideThisProgram("gridlens-gui"));
  if (std::error_code missing; std::filesystem::exists(words[0], missing)) handOverTo(words);
  throw Error(fmt::format(
      "the window, and plots other than web pages, need Qt and {}, which was not built; pip leaves it out.\n"
      "'gridlens plot FILE --out view.html' shows the pictures in a browser, and '%load_ext gridlens' in a "
      "notebook.\nFor the window, use scripts/run in the source folder.",
      words[0]));
}

}  // namespace gridlens::session
