#include "app/cli/gpu_command.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/engine/gpu/device.hpp"
#include "core/languages/make_plan.hpp"
#include "core/report/gpu_report.hpp"

namespace gridlens::cli {

std::future<void> startGpuIfNeeded(const Options& options) {
  const bool runsHere = options.command != Command::Window && options.command != Command::Plot;
  return runsHere && options.run.backend == Backend::Gpu ? gpu::warmUp() : std::future<void>();
}

int compareCommand(const Options& options) {
  return withSource(options, options.files.at(0), [&](const Source& source) {
    const BackendComparison comparison =
        compareBackends(source, options.run, options.maxAccesses.value_or(kUsualShownElements));
    print(options.json ? jsonReport(comparison) : textReport(comparison, styleOf(stdout)));
    return comparison.agree() ? kExitClean : kExitFindings;
  });
}

int timeCommand(const Options& options) {
  return withSource(options, options.files.at(0), [&](const Source& source) {
    const TimedLaunches timed = timeOnGpu(source, makePlan(source), options.run);
    print(options.json ? jsonReport(timed) : textReport(timed, styleOf(stdout)));
    return timed.checked.hasErrors() || !isSafeToTime(timed.checked) ? kExitFindings : kExitClean;
  });
}

int gpusCommand(const Options& options) {
  const gpu::GpuSearch& search = gpu::searchForGpus();
  print(options.json ? jsonReport(search) : textReport(search));
  return search.problem.empty() ? kExitClean : kExitFindings;
}

void printPlacement(const Tiling& tiling, const Options& options) {
  const Placement placement = placeBlocks(tiling, options.run);
  print(options.csv    ? csvReport(placement, tiling.grid)
        : options.json ? jsonReport(placement, tiling.grid)
                       : textReport(placement, tiling.grid));
}

}  // namespace gridlens::cli
