#include "core/queries/judge/second_schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "core/engine/checks/outcomes.hpp"
#include "core/engine/cpu/backend.hpp"
#include "core/engine/cpu/runtime/block_order.hpp"

namespace gridlens {

void trySecondSchedule(Run& run, const std::stop_token& stop, const Progress& progress, cpu::CodeCache& code) try {
  constexpr std::uint64_t kMostSteps = 50'000'000;
  constexpr std::uint64_t kLeastSteps = 2'000'000;
  constexpr double kOrderOfSums = 1e-3;  // Floating-point atomics round differently in each order.
  if (run.hasErrors() || run.partial || run.wasInterrupted || run.options.schedule) return;
  std::uint64_t steps = 0;
  for (const LaunchResult& launch : run.launches) steps += launch.steps;
  if (steps > kMostSteps) {
    run.unchecked.push_back(fmt::format("a second order of threads, since the launch is large; --schedule {} tries one",
                                        cpu::kBackwardSchedule));
    return;
  }
  RunOptions options = run.options;
  options.schedule = cpu::kBackwardSchedule;
  options.maxSteps = std::min(options.maxSteps, kLeastSteps + 4 * steps);
  Run second = cpu::execute(run.plan, options, stop, progress, &code);
  run.wasInterrupted |= second.wasInterrupted;
  if (!second.endedEarly && !run.plan->resumed)
    std::ranges::move(checkOutcomes(second, kOrderOfSums), std::back_inserter(second.findings));

  if (!second.endedEarly) run.unchecked.emplace_back("the order of atomics, beyond the two orders that were tried");

  std::set<FindingKey> known;
  for (const Finding& finding : run.findings) known.insert(keyOf(finding).onAnyLine());
  for (const Finding& finding : checkOutcomes(run)) known.insert(keyOf(finding).onAnyLine());
  for (Finding& finding : second.findings) {
    // A block may wait for those before it, which cards do start first.
    if (finding.kind == FindingKind::StepLimit)
      run.unchecked.emplace_back("a second order of threads, since the blocks did not finish when run backwards");
    // Whether an unwritten value matters is for the pass that follows values.
    if (finding.kind == FindingKind::StepLimit || finding.kind == FindingKind::UninitializedRead ||
        finding.severity == Severity::Note || known.contains(keyOf(finding).onAnyLine()))
      continue;
    finding.message +=
        fmt::format(" (in another legal order of threads, which --schedule {} shows)", *options.schedule);
    run.findings.push_back(std::move(finding));
  }
} catch (const Error& error) {
  run.unchecked.push_back("a second order of threads: " + error.diagnostics().front().message);
}

}  // namespace gridlens
