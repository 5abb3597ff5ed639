#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"

namespace gridlens::cli {

int traceCommand(const Options& options) {
  return answerFor(options, [&](const Source& source) {
    return session::trace(source, options.run, options.trace, formatOf(options), ProgressLine().listener());
  });
}

}  // namespace gridlens::cli
