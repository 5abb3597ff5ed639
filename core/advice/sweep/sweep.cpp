#include "core/advice/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/advice/hints.hpp"
#include "core/advice/lost_elements.hpp"
#include "core/base/limits.hpp"
#include "core/languages/make_plan.hpp"
#include "core/platform/parallel.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens {
namespace {

using State = Outcome::State;

Outcome outcomeOf(const Run& run) {
  const Verdict verdict = run.verdict();
  return {!verdict.passes() ? State::Failed : verdict.cause ? State::Warned : State::Passed, verdict.cause};
}

/// `study` is addHints, or for a case that is only counted, the part of it that can change the verdict.
SweepCase runAndStudy(const Source& source, std::vector<Setting> settings, const RunOptions& options,
                      const std::stop_token& stop, void (*study)(Run&, const Source&, const std::stop_token&)) {
  SweepCase result{std::move(settings)};
  Source varied;
  std::shared_ptr<const LaunchPlan> plan;
  try {
    varied = withSettings(source, result.settings);
    plan = makePlan(varied, stop);
  } catch (const Error& error) {
    result.error = error.diagnostics().front().message;
    return result;
  }
  try {
    result.run = runPlan(varied, plan, options, stop);
  } catch (const Error& error) {
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    diagnostics.front().message = fmt::format("at {}: {}", toString(result.settings), diagnostics.front().message);
    throw Error(std::move(diagnostics));
  }
  study(*result.run, varied, stop);
  return result;
}

/// Compiles once before the threads start, and tells a broken file from a bad value.
void requireRunnable(const Source& source, const Sweep& sweep, const std::stop_token& stop) {
  try {
    makePlan(withSettings(source, sweep.settingsOf(0)), stop);
  } catch (const Error&) {
    makePlan(source, stop);
  }
}

/// Cases side by side share the memory budget of one.
std::size_t threadsFor(const Source& source, const Sweep& sweep, unsigned cores) {
  std::uint64_t bytes = 1;
  try {
    const Source largest = withSettings(source, sweep.settingsOf(sweep.outcomes.size() - 1));
    for (const Array& buffer : evaluateExperiment(largest).buffers) bytes += buffer.bytes();
  } catch (const Error&) {
    bytes = 1;  // That case allocates nothing.
  }
  return std::clamp<std::size_t>(limits().memoryBytes / bytes, 1, std::min<std::size_t>(cores, sweep.outcomes.size()));
}

}  // namespace

Sweep planSweep(const Source& source, const std::vector<std::string>& varied, const std::stop_token& stop) {
  const Experiment experiment = evaluateExperiment(withDirectives(source, stop));
  std::vector<SweepAxis> axes;
  axes.reserve(varied.size());
  for (const std::string& text : varied) axes.push_back(parseSweepAxis(text, experiment));
  return Sweep(std::move(axes));
}

Sweep runSweep(const Source& source, Sweep sweep, const RunOptions& options, const std::stop_token& stop,
               const CaseListener& listener) {
  const Source directed = withDirectives(source, stop);
  requireRunnable(directed, sweep, stop);
  const unsigned cores = coresFor(options.jobs);
  const std::size_t threads = options.backend == Backend::Gpu ? 1 : threadsFor(directed, sweep, cores);
  RunOptions each = options;
  each.jobs = cores / threads;

  std::mutex mutex;  // Guards the listener.
  forEachInParallel(sweep.outcomes.size(), threads, [&](std::size_t index) {
    const SweepCase result = runAndStudy(directed, sweep.settingsOf(index), each, stop, addLostElements);
    const std::scoped_lock lock(mutex);
    sweep.outcomes[index] = result.run ? outcomeOf(*result.run) : Outcome{State::CannotRun};
    if (listener) listener(index, sweep.outcomes[index]);
  });
  each.jobs = options.jobs;
  if (const auto index = sweep.smallestFailing())
    sweep.smallest = runCase(directed, sweep.settingsOf(*index), each, stop);
  else if (const auto warned = sweep.smallestWarned())
    sweep.warned = runCase(directed, sweep.settingsOf(*warned), each, stop);
  return sweep;
}

SweepCase runCase(const Source& source, std::vector<Setting> settings, const RunOptions& options,
                  const std::stop_token& stop) {
  return runAndStudy(source, std::move(settings), options, stop,
                     [](Run& run, const Source& own, const std::stop_token& given) { addHints(run, own, given); });
}

}  // namespace gridlens
