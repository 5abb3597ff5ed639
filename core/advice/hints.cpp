#include "core/advice/hints.hpp"

#include <algorithm>
#include <array>

#include "core/advice/causes.hpp"
#include "core/advice/python_hints.hpp"
#include "core/directives/language.hpp"

namespace gridlens {
namespace {

using advice::Inquiry;

/// Where two causes would explain a finding, the earlier is the more telling.
constexpr std::array kCauses{
    advice::sharedSizeNotInBytes, advice::argumentsSwapped,    advice::gridRoundedDown,     advice::missingAtomic,
    advice::unusedAxis,           advice::unsignedWraparound,  advice::inclusiveGuard,      advice::missingGuard,
    advice::looseGuard,           advice::missingNeighbour,    advice::offsetInBytes,       advice::overflow,
    advice::wrongPosition,        advice::wrongStride,         advice::wrongPitch,          advice::axesSwapped,
    advice::subscriptsSwapped,    advice::gridAndBlockSwapped, advice::oneHugeBlock,        advice::gridTooSmall,
    advice::missingBarrier,       advice::missingFence,        advice::barrierAcrossBlocks,
};

bool wantsHint(const Finding& finding) {
  return finding.hint.empty() && (finding.severity == Severity::Error || finding.kind == FindingKind::RedundantWrite ||
                                  (finding.severity == Severity::Warning && finding.kind == FindingKind::Unwritten));
}

Experiment experimentOf(Source source, const LaunchPlan& plan) {
  source.text += "\n" + plan.proposal;
  Experiment experiment = evaluateExperiment(source);
  experiment.grids.resize(plan.launches.size());  // A captured launch has no directive.
  return experiment;
}

class Adviser {
 public:
  Adviser(const Run& run, const Source& source, const std::stop_token& stop)
      : m_run(run),
        m_experiment(experimentOf(source, *run.plan)),
        m_sources(source),
        m_outline(cuda::outlineOf(m_sources)),
        m_trials(run, source, stop) {}

  std::string hintFor(const Finding& finding) {
    for (const Remedy& remedy : m_remedies)
      if (remedy.trial.mends(finding)) return remedy.hint;
    const LaunchPlan& plan = *m_run.plan;
    for (const std::size_t index : suspectLaunches(finding, plan)) {
      const Launch& launch = plan.launches[index];
      const advice::FunctionText text(m_sources, m_outline, m_experiment, plan, launch, finding.line);
      const auto array = finding.array ? std::optional(arrayInLaunch(plan, *finding.array, index)) : std::nullopt;
      const Inquiry inquiry{m_run, m_experiment, finding, index, launch, array, text, m_trials};
      for (const auto cause : kCauses) {
        std::string hint = cause(inquiry);
        const auto trial = m_trials.takeLatest();
        if (hint.empty()) continue;
        if (trial && trial->mends(finding)) m_remedies.push_back({*trial, hint});
        return hint;
      }
    }
    return {};
  }

 private:
  /// A hint that a trial bore out. It serves every finding that the trial mends.
  struct Remedy {
    advice::Trial trial;
    std::string hint;
  };

  const Run& m_run;
  Experiment m_experiment;
  cuda::SourceFiles m_sources;
  cuda::Outline m_outline;
  advice::Trials m_trials;
  std::vector<Remedy> m_remedies;
};

}  // namespace

std::vector<std::size_t> suspectLaunches(const Finding& finding, const LaunchPlan& plan) {
  if (finding.launch) return {*finding.launch};
  constexpr std::size_t kMaxSuspects = 64;
  std::vector<std::size_t> launches;
  const auto mayWrite = [&](const Argument& argument) {
    return argument.array && argument.array == finding.array && !argument.isConst;
  };
  for (std::size_t launch = plan.launches.size(); launch-- > 0 && launches.size() < kMaxSuspects;)
    if (std::ranges::any_of(plan.launches[launch].arguments, mayWrite)) launches.push_back(launch);
  return launches;
}

void addHints(Run& run, const Source& source, const std::stop_token& stop) {
  if (dialectOf(run.plan->language) == Dialect::Python)
    for (Finding& finding : run.findings)
      if (finding.hint.empty() && finding.severity != Severity::Note)
        finding.hint = advice::pythonHint(finding, *run.plan);
  // The causes are read from C++ text and tried out by editing directives.
  if (run.plan->language != Language::Cuda || std::ranges::none_of(run.findings, wantsHint)) return;
  Adviser adviser(run, source, stop);
  constexpr std::size_t kMaxHints = 32;  // Nobody reads further, and each inquiry reads the whole kernel.
  std::size_t asked = 0;
  for (Finding& finding : run.findings) {
    throwIfCancelled(stop);
    if (wantsHint(finding) && asked++ < kMaxHints) finding.hint = adviser.hintFor(finding);
  }
}

}  // namespace gridlens
