#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text_edit.hpp"
#include "core/session/advising.hpp"

namespace gridlens::cli {
namespace {

void printDiff(const std::string& diff) {
  if (::isatty(STDOUT_FILENO) == 0) {
    print(diff);
    return;
  }
  const TextStyle style = styleOf(stdout);
  for (const Span span : splitLines(diff)) {
    const std::string line = safeForTerminal(span.in(diff));
    const char* colour = line.starts_with('+') ? "32" : line.starts_with('-') ? "31" : "36";
    print((line.starts_with(' ') ? line : style.paint(colour, line)) + "\n");
  }
}

}  // namespace

int fixCommand(const Options& options) {
  return withSource(options, options.files[0], [&](const Source& source) {
    const session::FixReport report =
        session::fixReport(source, options.run, options.write, styleOf(stderr), ProgressLine().listener());
    // Only the diff goes to stdout, so that it can be piped to `patch`.
    printDiff(report.diff);
    std::fputs(report.account.c_str(), stderr);
    return report.passed ? kExitClean : kExitFindings;
  });
}

}  // namespace gridlens::cli
