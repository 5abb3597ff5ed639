#include "core/engine/execute.hpp"

#include <algorithm>
#include <chrono>
#include <new>
#include <tuple>

#include "core/engine/checks/outcomes.hpp"
#include "core/engine/cpu/backend.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/queries/hardware/goal_check.hpp"
#include "core/queries/optimiser_effects.hpp"

namespace gridlens {
namespace {

void applyWaivers(Run& run) {
  for (Finding& finding : run.findings)
    for (const Waiver& waiver : run.plan->waivers)
      if (waiver.kind == finding.kind && (waiver.buffer.empty() || waiver.buffer == finding.buffer))
        finding.severity = Severity::Note;
}

}  // namespace

Run execute(std::shared_ptr<const LaunchPlan> plan, const RunOptions& options, const std::stop_token& stop) {
  const auto started = std::chrono::steady_clock::now();
  const std::string file = plan->file;
  Run run;
  try {
    run = options.backend == Backend::Gpu ? gpu::execute(std::move(plan), options, stop)
                                          : cpu::execute(std::move(plan), options, stop);
  } catch (const std::bad_alloc&) {
    throw Error("this machine has too little memory for the launch and its checks", file);
  }
  run.options.progress = nullptr;  // It may refer to what the caller has since destroyed.
  undoOptimiserEffects(run, stop);
  run.findings.insert(run.findings.begin(), run.plan->findings.begin(), run.plan->findings.end());
  if (!run.endedEarly && !run.partial) std::ranges::move(checkOutcomes(run), std::back_inserter(run.findings));
  checkGoals(run, stop);
  if (run.plan->conclude) run.plan->conclude(run);
  applyWaivers(run);
  // By launch and line, and last what concerns the whole run.
  std::ranges::stable_sort(run.findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.launch && finding.line == 0, finding.launch, finding.line);
  });
  limitFindings(run);
  run.executeSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return run;
}

}  // namespace gridlens
