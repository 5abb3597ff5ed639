#include "core/session/printing.hpp"

#include "core/languages/cudalink/printout.hpp"

namespace gridlens::session {

bool mayPrintTables(const Run& run) {
  const auto mentions = [&](std::string_view form) { return run.host->text.find(form) != std::string::npos; };
  return run.host && run.plan->language == Language::CudaLink && (mentions("MatrixForm[") || mentions("TableForm["));
}

Printout printoutOf(const Source& source, const Run& run, const std::stop_token& stop) {
  return cudalink::printoutOf(source, run, stop);
}

}  // namespace gridlens::session
