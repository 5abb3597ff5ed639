// The commands python and device.

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/session/attached.hpp"

namespace gridlens::cli {

int pythonCommand(const Options& options) {
  return session::runPython(options.source, {options.words.begin(), std::ranges::find(options.words, "python")});
}

int deviceCommand(const Options& options) {
  session::playDevice(options.source, options.run, options.interrupts);
  return kExitClean;
}

}  // namespace gridlens::cli
