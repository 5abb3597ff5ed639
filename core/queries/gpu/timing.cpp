#include "core/queries/gpu/timing.hpp"

#include <algorithm>

#include "core/queries/judge/judge.hpp"

namespace gridlens {

bool isSafeToTime(const Run& run) {
  // A waiver makes a note of a finding, but the access would still happen.
  return !run.endedEarly && std::ranges::none_of(run.findings, [](const Finding& finding) {
    return (finding.kind == FindingKind::OutOfBounds && finding.access) ||
           finding.kind == FindingKind::InvalidPointer || finding.kind == FindingKind::Misaligned;
  });
}

TimedLaunches timeOnGpu(const Source& source, const std::shared_ptr<const LaunchPlan>& plan, RunOptions options,
                        const std::stop_token& stop) {
  options.backend = Backend::Gpu;
  TimedLaunches timed{runPlan(source, plan, options, stop)};
  if (isSafeToTime(timed.checked)) timed.times = gpu::timeLaunches(*timed.checked.plan, options, stop);
  return timed;
}

}  // namespace gridlens
