

#include "app/cli/commands.hpp"
#include "app/cli/grading.hpp"
#include "app/cli/terminal.hpp"
#include "core/report/sweep_report.hpp"

namespace gridlens::cli {
namespace {

Mark sweepSource(const Source& source, const Options& options) {
  const auto worded = [&](const auto& result, bool passed) {
    return Mark{passed, verdictText(result), options.json ? jsonReport(result) : textReport(result, styleOf(stdout))};
  };
  if (options.vary.empty()) {
    const BoundaryCheck check = checkBoundaries(source, options.run);
    if (check.tried.empty())
      throw Error("no constant sizes the buffers, so say what to vary: --vary NAME=FIRST..LAST", source.file);
    return worded(check, !check.failure);
  }
  const Sweep planned = planSweep(source, options.vary);
  ProgressLine line;
  const Progress progress = line.listener();
  double done = 0;
  const Sweep sweep = runSweep(source, planned, options.run, {}, [&](std::size_t, Outcome) {
    if (progress) progress(++done / planned.outcomes.size());
  });
  return worded(sweep, !sweep.smallest);
}

}  // namespace

int sweepCommand(const Options& options) {
  if (isGrading(options)) return gradeAll(options, [&](const Source& source) { return sweepSource(source, options); });
  return withSource(options, options.files[0], [&](const Source& source) {
    const Mark swept = sweepSource(source, options);
    print(swept.report);
    return swept.passed ? kExitClean : kExitFindings;
  });
}

}  // namespace gridlens::cli
