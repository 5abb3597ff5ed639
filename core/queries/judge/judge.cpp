#include "core/queries/judge/judge.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <new>
#include <tuple>

#include "core/engine/checks/outcomes.hpp"
#include "core/engine/cpu/backend.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/platform/parallel.hpp"
#include "core/platform/worker/worker.hpp"
#include "core/queries/judge/as_written.hpp"
#include "core/queries/judge/goal_check.hpp"

namespace gridlens {
namespace {

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Run executeOnBackend(const Source& source, const std::shared_ptr<const LaunchPlan>& plan, const RunOptions& options,
                     const std::stop_token& stop, const Progress& progress, LaunchCache* kept) try {
  LaunchCache own;
  LaunchCache& cache = kept ? *kept : own;
  const bool isOnGpu = options.backend == Backend::Gpu;
  if (!isOnGpu && options.isThorough && !plan->isLibrary)
    return executeAsWrittenToo(source, plan, options, stop, progress, cache);
  Run run =
      isOnGpu ? gpu::execute(plan, options, stop, progress) : cpu::execute(plan, options, stop, progress, &cache.code);
  expectFinalValues(run, source, stop);
  return run;
} catch (const std::bad_alloc&) {
  throw Error("this machine has too little memory for the launch and its checks", plan->file);
}

/// The plan, while the unoptimised code compiles on another core.
std::shared_ptr<const LaunchPlan> planBothWays(const Source& source, const RunOptions& options,
                                               const std::stop_token& stop) {
  if (source.debug || !options.isThorough || options.backend == Backend::Gpu || coresFor(options.jobs) < 2)
    return makePlan(source, stop);
  std::jthread ahead([unoptimised = source](const std::stop_token& givenUp) mutable {
    const worker::Worker::Aside aside;
    unoptimised.debug = true;
    try {
      frontendOf(unoptimised).compileAhead(unoptimised, givenUp);
    } catch (...) {  // NOLINT(bugprone-empty-catch): whoever needs that code meets the same fault.
    }
  });
  const std::stop_callback passOn(stop, [own = ahead.get_stop_source()] { own.request_stop(); });
  auto plan = makePlan(source, stop);
  ahead.join();
  return plan;
}

}  // namespace

void applyWaivers(std::vector<Finding>& findings, const std::vector<Waiver>& waivers) {
  for (Finding& finding : findings)
    for (const Waiver& waiver : waivers)
      if (waiver.kind == finding.kind && (waiver.buffer.empty() || waiver.buffer == finding.buffer))
        finding.severity = Severity::Note;
}

Run runSource(const Source& source, const RunOptions& options, const std::stop_token& stop, const Progress& progress) {
  const auto started = std::chrono::steady_clock::now();
  const auto plan = planBothWays(source, options, stop);
  const double compileSeconds = secondsSince(started);
  if (progress) progress({});
  Run run = runPlan(source, plan, options, stop, progress);
  run.compileSeconds += compileSeconds;
  return run;
}

Run runPlan(const Source& source, const std::shared_ptr<const LaunchPlan>& plan, const RunOptions& options,
            const std::stop_token& stop, const Progress& progress, LaunchCache* cache) {
  const auto started = std::chrono::steady_clock::now();
  Run run = executeOnBackend(source, plan, options, stop, progress, cache);
  run.findings.insert(run.findings.begin(), plan->findings.begin(), plan->findings.end());
  if (!run.endedEarly && !run.partial) std::ranges::move(checkOutcomes(run), std::back_inserter(run.findings));
  if (!run.wasInterrupted) checkGoals(run, source, stop);
  frontendOf(*plan).conclude(run, source);
  applyWaivers(run.findings, plan->waivers);
  applyWaivers(run.findings, source.waivers);
  // By launch and line, and last what concerns the whole run.
  std::ranges::stable_sort(run.findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.launch && finding.line == 0, finding.launch, finding.line);
  });
  limitFindings(run);
  run.executeSeconds = secondsSince(started) - run.compileSeconds;
  return run;
}

}  // namespace gridlens
