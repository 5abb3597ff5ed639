#include "core/advice/fix/fix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/advice/rules/rules.hpp"
#include "core/advice/sweep/boundaries.hpp"
#include "core/device/hosted_run.hpp"

namespace gridlens {
namespace {

using advice::Findings;

constexpr std::size_t kMaxSteps = 6;
constexpr std::size_t kDraftsKept = 3;
constexpr std::size_t kFindingsAsked = 4;  // Of each rule and launch.
constexpr std::size_t kMaxKernels = 3;     // Each costs a build of the whole program.

/// Lines move as a text is edited, so they play no part.
bool areAlike(const Finding& one, const Finding& other) {
  return one.severity == other.severity && keyOf(one).onAnyLine() == keyOf(other).onAnyLine();
}

/// The findings like this one, and their elements.
std::uint64_t weightOf(const Finding& like, const Findings& findings) {
  std::uint64_t weight = 0;
  for (const Finding& finding : findings)
    if (areAlike(finding, like)) weight += 1 + (finding.elements ? finding.elements->count : 0);
  return weight;
}

bool hasNew(const Findings& before, const Findings& after) {
  return std::ranges::any_of(after, [&](const Finding& finding) { return weightOf(finding, before) == 0; });
}

/// It may bring other findings to light: a grid that is rounded up shows the missing guard.
bool isProgress(const Findings& before, const Findings& after) {
  const auto newlyEndsRun = [&](const Finding& finding) {
    const bool endsRun = finding.kind == FindingKind::InvalidLaunch || finding.kind == FindingKind::StepLimit ||
                         finding.kind == FindingKind::Assert;
    const auto endedSooner = [&](const Finding& old) {
      return old.kind == finding.kind && old.launch < finding.launch;
    };
    return endsRun && std::ranges::none_of(before, endedSooner);
  };
  return std::ranges::none_of(after, newlyEndsRun) && std::ranges::any_of(before, [&](const Finding& finding) {
           return weightOf(finding, after) < weightOf(finding, before);
         });
}

/// A text on the way to a fix.
struct Draft {
  std::string text;
  std::vector<std::string> steps;
  std::size_t passed = 0;  // It is clean under this many of the search's conditions, and not under the next.
  Findings findings;       // Under that one.
};

class Search {
 public:
  Search(const Run& run, const Source& source, const std::stop_token& stop)
      : m_run(run),
        m_trials(run, source, advice::Trials::Purpose::Fix, stop),
        m_proposal(m_trials.original().substr(source.text.size())),
        m_stop(stop) {
    const Source own = m_trials.sourceOf({m_trials.original()});
    m_directives = evaluateExperiment(own).directives;
    const auto addIfItRuns = [&](const advice::Variant& condition) {
      m_conditions.push_back(condition);
      const auto findings = faultsOf(own.text, m_conditions.size() - 1);
      if (!findings || std::ranges::count(*findings, FindingKind::StepLimit, &Finding::kind) != 0)
        m_conditions.pop_back();
    };
    for (const Setting& size : boundarySizes(own)) addIfItRuns({.size = size});
    if (run.plan->traits().isCpp && !source.debug) addIfItRuns({.isUnoptimised = true});
  }

  std::optional<Fix> run() {
    const auto start = assess({m_trials.original()});
    if (!start || start->passed != 0) return std::nullopt;
    m_seen.insert(start->text);
    std::vector<Draft> drafts{*start};
    for (std::size_t step = 0; step < kMaxSteps && !drafts.empty(); ++step) {
      std::vector<Draft> next;
      for (const Draft& draft : drafts)
        if (const auto done = improve(draft, next)) return judge(*done);
      std::ranges::stable_sort(next, {}, [](const Draft& draft) { return std::pair(~draft.passed, burdenOf(draft)); });
      next.resize(std::min(next.size(), kDraftsKept));
      for (const Draft& draft : next) keepIfBest(judge(draft));
      drafts = std::move(next);
    }
    return m_best;
  }

 private:
  /// Work left undone is the worst: too many threads are one guard away from a fix.
  static std::pair<std::uint64_t, std::size_t> burdenOf(const Draft& draft) {
    std::uint64_t undone = 0;
    for (const Finding& finding : draft.findings)
      if (!finding.launch && finding.elements) undone += finding.elements->count;
    return {undone, draft.findings.size()};
  }

  advice::Variant variantOf(const std::string& text, std::size_t condition) const {
    return {text, m_conditions[condition].size, m_conditions[condition].isUnoptimised};
  }

  /// What counts against a text: its faults, and notes that the source did not have.
  std::optional<Findings> faultsOf(const std::string& text, std::size_t condition) {
    auto findings = m_trials.findingsOf(variantOf(text, condition));
    const auto isExcused = [&](const Finding& finding) {
      // Threads that newly write the same element are doing each other's work.
      const bool isNewOverlap = condition == 0 && !m_run.endedEarly && finding.kind == FindingKind::RedundantWrite &&
                                std::ranges::count(m_run.findings, finding.buffer, &Finding::buffer) == 0;
      return (!advice::isFault(finding) && !isNewOverlap) || (condition != 0 && isTiedToOneSize(finding, m_directives));
    };
    if (findings) std::erase_if(*findings, isExcused);
    return findings;
  }

  std::optional<Draft> assess(Draft draft) {
    for (; draft.passed < m_conditions.size(); ++draft.passed) {
      const auto findings = faultsOf(draft.text, draft.passed);
      if (!findings) return std::nullopt;
      draft.findings = *findings;
      if (!findings->empty()) break;
    }
    return draft;
  }

  /// Returns a draft that is clean everywhere, as soon as there is one, and adds those that merely help to `better`.
  std::optional<Draft> improve(const Draft& draft, std::vector<Draft>& better) {
    const auto run = m_trials.run(variantOf(draft.text, draft.passed));
    if (!run) return std::nullopt;
    const advice::FaultyRun whole(*run, variantOf(draft.text, draft.passed), m_trials, m_stop);
    std::set<std::size_t> launches;
    for (const Finding& finding : draft.findings) {
      for (const std::size_t launch : advice::suspectLaunches(finding, *run->plan)) launches.insert(launch);
      if (finding.kind != FindingKind::UninitializedRead) continue;
      for (std::size_t earlier = 0; earlier < finding.launch; ++earlier) launches.insert(earlier);
    }
    for (const std::size_t launch : launches) {
      const advice::Suspect suspect(whole, launch, draft.findings);
      for (const advice::Rule& rule : advice::rules())
        if (auto done = apply(rule, suspect, draft, better)) return done;
    }
    return std::nullopt;
  }

  std::optional<Draft> apply(const advice::Rule& rule, const advice::Suspect& suspect, const Draft& draft,
                             std::vector<Draft>& better) {
    std::size_t asked = 0;
    for (const Finding& finding : suspect.findings) {
      if (!rule.mayExplain(finding, suspect.plan.traits()) || asked++ >= kFindingsAsked) continue;
      for (const advice::Remedy& remedy : rule.remediesFor(suspect, finding)) {
        // Beyond a fix in hand, zeros that no `expect` vouches for could hide another size's error in a wrong answer.
        if (remedy.inventsZeros && m_best && !suspect.hasExpectation()) continue;
        auto next = attempt(draft, remedy);
        if (next && next->passed == m_conditions.size()) return next;
        if (next) better.push_back(std::move(*next));
      }
    }
    return std::nullopt;
  }

  std::optional<Draft> attempt(const Draft& draft, const advice::Remedy& remedy) {
    const auto text = advice::edited(draft.text, remedy.edits);
    if (!text || !text->ends_with(m_proposal) || !m_seen.insert(*text).second) return std::nullopt;
    Draft next{*text, draft.steps};
    const auto& size = m_conditions[draft.passed].size;
    next.steps.push_back(remedy.step + (size ? fmt::format(" (for {}).", toString({&*size, 1})) : "."));
    auto assessed = assess(std::move(next));
    if (!assessed || assessed->passed < draft.passed) return std::nullopt;
    return assessed->passed > draft.passed || isProgress(draft.findings, assessed->findings) ? assessed : std::nullopt;
  }

  /// A draft is a fix if, under every condition, the source's own faults are gone and none has appeared. At the
  /// source's own size only a warning that it had may be left.
  std::optional<Fix> judge(const Draft& draft) {
    const Findings faults = *faultsOf(m_trials.original(), 0);
    const auto isError = [](const Finding& finding) { return finding.severity == Severity::Error; };
    const bool hasCause =
        std::ranges::any_of(faults, [](const Finding& each) { return each.kind != FindingKind::WrongResult; });
    const auto wasToGo = [&](const Finding& finding) {
      // A wrong result is the echo of any other fault, also of one that only another size has.
      return isError(finding) && weightOf(finding, faults) != 0 &&
             (!hasCause || finding.kind != FindingKind::WrongResult);
    };
    Fix fix{draft.text.substr(0, draft.text.size() - m_proposal.size()), draft.steps};
    for (std::size_t index = 0; index < m_conditions.size(); ++index) {
      const auto& size = m_conditions[index].size;
      const auto after = faultsOf(draft.text, index);
      if (!after || hasNew(*faultsOf(m_trials.original(), index), *after)) return std::nullopt;
      const bool fails = std::ranges::any_of(*after, isError);
      if ((fails && !size) || std::ranges::any_of(*after, wasToGo)) return std::nullopt;
      if (index == 0 && after->size() >= faults.size()) return std::nullopt;
      if (size) (fails ? fix.stillFailsAt : fix.cleanAt).push_back(*size);
    }
    return fix;
  }

  void keepIfBest(std::optional<Fix> fix) {
    if (fix && (!m_best || fix->stillFailsAt.size() < m_best->stillFailsAt.size())) m_best = std::move(fix);
  }

  const Run& m_run;
  advice::Trials m_trials;
  std::string m_proposal;  // The directives of a bare kernel, which stay as they are and are no part of the fix.
  std::stop_token m_stop;
  Directives m_directives;
  /// The source's own, then its boundary sizes, and last unoptimised code, since the optimiser hides some faults.
  std::vector<advice::Variant> m_conditions{{}};
  std::set<std::string> m_seen;
  std::optional<Fix> m_best;  // Of those that leave something.
};

}  // namespace

std::optional<Fix> findFix(const Run& run, const Source& source, const std::stop_token& stop) {
  // A part of the grid proves nothing, and each trial of an endless loop would take its whole budget.
  const bool hangs = std::ranges::count(run.findings, FindingKind::StepLimit, &Finding::kind) != 0;
  const bool hasDirectives = blankDirectives(source.text) != source.text || !run.plan->proposal.empty();
  const bool isKernelOfProgram = source.captured && run.plan->traits().isCpp;
  if (std::ranges::none_of(run.findings, advice::isFault) || run.partial || hangs ||
      (!hasDirectives && !isKernelOfProgram))
    return std::nullopt;
  return Search(run, source, stop).run();
}

std::optional<Fix> findFix(HostedRun hosted, Source source, const RunOptions& options, const std::stop_token& stop) {
  const int exitStatus = hosted.summary.host->exitStatus;
  const Findings before = hosted.summary.findings;
  Fix whole;
  for (std::size_t kernel = 0; kernel < kMaxKernels && !hosted.captures.empty(); ++kernel) {
    const Capture& capture = hosted.pick(std::nullopt);
    const auto fix = findFix(capture.run, sourceOf(capture, source), stop);
    if (!fix) break;
    whole.text = source.text = fix->text;
    whole.steps.insert(whole.steps.end(), fix->steps.begin(), fix->steps.end());
    hosted = runHosted(source, options, std::nullopt, stop);
    if (hosted.summary.hasErrors()) continue;
    Findings left = hosted.summary.findings;
    std::erase_if(left, [](const Finding& finding) { return finding.severity == Severity::Note; });
    const int status = hosted.summary.host->exitStatus;
    if (hasNew(before, left) || (status != 0 && status != exitStatus)) break;
    return whole;
  }
  return std::nullopt;
}

std::string evidenceText(const Fix& fix) {
  std::string text = "It runs with no error at this size";
  text += fix.cleanAt.empty() ? "." : ", and at " + listedByName(fix.cleanAt) + ".";
  if (!fix.stillFailsAt.empty()) text += " Other mistakes remain at " + listedByName(fix.stillFailsAt) + ".";
  return text;
}

}  // namespace gridlens
