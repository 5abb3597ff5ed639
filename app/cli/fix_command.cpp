#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/advice/fix/diff.hpp"
#include "core/advice/fix/fix.hpp"
#include "core/advice/hints.hpp"
#include "core/advice/hosted_hints.hpp"
#include "core/device/hosted_run.hpp"
#include "core/languages/frontend.hpp"
#include "core/platform/files.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/sweep_report.hpp"

namespace gridlens::cli {
namespace {

/// Only the diff goes to stdout, so that it can be piped to `patch`.
void tell(const std::string& text) { std::fputs(text.c_str(), stderr); }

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

void tellNothingToFix(const Source& source, const RunOptions& options) {
  tell("Nothing to fix: no finding is an error.\n");
  if (isHosted(source)) return;
  const BoundaryCheck check = checkBoundaries(source, options);
  if (!check.failure) return;
  const Setting& failing = check.failure->settings.front();
  tell(fmt::format("But it {}. Add --set {}={} to look for a fix there.\n", verdictText(check), failing.name,
                   toString(failing.value)));
}

int fixSource(const Source& source, const Options& options) {
  std::optional<HostedRun> hosted;
  if (isHosted(source)) hosted = runHosted(source, options.run);
  Run run = hosted ? hosted->summary : runSource(source, options.run);
  if (run.partial) throw Error("a fix is tried on the whole grid, so leave out --max-blocks", source.file);
  const std::optional<Fix> fix = hosted ? findFix(*hosted, source, options.run) : findFix(run, source);
  if (!fix && !run.hasErrors()) {
    if (!run.findings.empty()) tell(textReport(run, styleOf(stderr)));
    tellNothingToFix(source, options.run);
    return kExitClean;
  }
  if (!fix) {
    hosted ? addHints(*hosted, source) : addHints(run, source);
    tell(textReport(hosted ? hosted->summary : run, styleOf(stderr)));
    tell("No edit that was tried removes every error.\n");
    if (hosted) tell("Host code is not edited.\n");
    if (run.plan->language != Language::Cuda) tell("Kernels are edited only in CUDA C++ files.\n");
    return kExitFindings;
  }
  if (options.write) {
    TextFile file = readTextFile(source.file);
    if (file.text != source.text) throw Error("the file changed while the fix was tried; run again", source.file);
    file.text = fix->text;
    writeTextFile(source.file, file);
  }
  printDiff(unifiedDiff(source.text, fix->text, source.file));
  for (const std::string& step : fix->steps) tell(safeForTerminal(step) + "\n");
  tell(evidenceText(*fix) + (options.write ? " The file was rewritten.\n" : " --write applies it.\n"));
  return kExitClean;
}

}  // namespace

int fixCommand(const Options& options) {
  return withSource(options, options.files[0], [&](const Source& source) { return fixSource(source, options); });
}

}  // namespace gridlens::cli
