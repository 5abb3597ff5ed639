#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/embedded.hpp"
#include "core/session/runs.hpp"

namespace gridlens::cli {
namespace {

constexpr std::string_view kNoDisplay =
    "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set), so the window cannot open";

bool hasDisplay() {
  return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  });
}

int printFirstExample(const Options& options) {
  const auto files = embeddedFiles();
  const auto example =
      std::ranges::find_if(files, [](const EmbeddedFile& file) { return file.path.starts_with("kernels/examples/"); });
  if (example == files.end()) throw Error(std::string(kNoDisplay));
  const Run run = *session::run({std::string(example->path), std::string(example->text)}, options.run).run;
  const Launch& launch = run.plan->launches.at(0);
  print(
      fmt::format("gridlens: {}.\nHere is the map of the first example, {}:\n\n{}<<<{}, {}>>>\n{}\n"
                  "'gridlens run FILE' checks a kernel in the terminal; 'gridlens --help' lists the rest.\n",
                  kNoDisplay, example->path, launch.kernel, launch.gridText, launch.blockText,
                  mapText({extentOf(run, 0), launch.block, launch.grid}, options.run)));
  return kExitClean;
}

}  // namespace

int windowCommand(const Options& options) {
  if (options.command == Command::Window && !hasDisplay()) {
    if (options.files.empty()) return printFirstExample(options);
    throw Error(fmt::format("{}; 'gridlens run {}' checks it in the terminal", kNoDisplay, options.files[0]));
  }
  session::handOverToWindow(options.words);
}

}  // namespace gridlens::cli
