#include "core/advice/fix/fix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/advice/fix/bench.hpp"
#include "core/advice/fix/proposals.hpp"
#include "core/advice/hints.hpp"
#include "core/device/hosted_run.hpp"
#include "core/report/sweep_report.hpp"

namespace gridlens {
namespace {

using advice::Bench;
using advice::Proposal;
using advice::Suspect;
using Findings = std::vector<Finding>;

constexpr std::size_t kMaxSteps = 6;
constexpr std::size_t kDraftsKept = 3;
constexpr std::size_t kMaxKernels = 3;  // Each costs a build of the whole program.

struct Proposer {
  advice::Proposals (*propose)(const Suspect&);
  bool editsKernel;
};

/// Where two edits would do, the earlier is the more likely to be what was meant.
constexpr std::array kProposers{
    Proposer{advice::roundGridUp, false},          Proposer{advice::addBarriers, true},
    Proposer{advice::addAtomically, true},         Proposer{advice::correctIndex, true},
    Proposer{advice::correctGuard, true},          Proposer{advice::sizeSharedMemory, true},
    Proposer{advice::swapLaunchAxes, false},       Proposer{advice::guardThreads, true},
    Proposer{advice::countBlocksIn, true},         Proposer{advice::swapGridAndBlock, false},
    Proposer{advice::shrinkBlock, false},          Proposer{advice::coverBuffer, false},
    Proposer{advice::keepThreadsForBarrier, true}, Proposer{advice::guardAccesses, true},
};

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

bool overlap(TextEdits edits) {
  std::ranges::sort(edits, {}, [](const TextEdit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  return std::ranges::adjacent_find(edits, [](const TextEdit& one, const TextEdit& next) {
           return one.span.end > next.span.begin;
         }) != edits.end();
}

/// A text on the way to a fix.
struct Draft {
  std::string text;
  std::vector<std::string> steps;
  std::size_t passed = 0;  // It is clean under this many of the bench's conditions, and not under the next.
  Findings findings;       // Under that one.
};

class Search {
 public:
  Search(const Run& run, const Source& source, const std::stop_token& stop)
      : m_bench(run, source, stop), m_stop(stop) {}

  std::optional<Fix> run() {
    const auto start = assess({m_bench.original()});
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

  std::optional<Draft> assess(Draft draft) {
    for (; draft.passed < m_bench.conditions().size(); ++draft.passed) {
      const auto& findings = m_bench.findingsOf(draft.text, draft.passed);
      if (!findings) return std::nullopt;
      draft.findings = *findings;
      if (!findings->empty()) break;
    }
    return draft;
  }

  /// Returns a draft that is clean everywhere, as soon as there is one, and adds those that merely help to `better`.
  std::optional<Draft> improve(const Draft& draft, std::vector<Draft>& better) {
    const auto run = m_bench.run(draft.text, draft.passed);
    if (!run) return std::nullopt;
    const Source source = m_bench.sourceOf(draft.text, draft.passed);
    Experiment experiment = evaluateExperiment(source);
    experiment.grids.resize(run->plan->launches.size());  // A captured launch has no directive.
    const cuda::SourceFiles sources(source);
    const bool isCuda = run->plan->language == Language::Cuda;
    const cuda::Outline outline = isCuda ? cuda::outlineOf(sources) : cuda::Outline();
    const auto tryEdits = [&](const TextEdits& edits) {
      return overlap(edits) ? std::nullopt : m_bench.findingsOf(applyEdits(draft.text, edits), draft.passed);
    };
    const advice::Patient patient{source, *run, experiment, sources, outline, draft.passed == 0, tryEdits, m_stop};

    for (std::size_t launch = 0; launch < run->plan->launches.size(); ++launch) {
      const Findings findings = findingsOfLaunch(draft.findings, *run->plan, launch);
      if (findings.empty()) continue;
      const Suspect suspect(patient, launch, findings);
      for (const auto& [propose, editsKernel] : kProposers) {
        if (editsKernel ? suspect.kernel.body().empty() : !suspect.canEditLaunch()) continue;
        for (const Proposal& proposal : proposalsOf(propose, suspect)) {
          // Beyond a fix in hand, zeros that no `expect` vouches for could hide another size's error in a wrong answer.
          if (proposal.inventsZeros && m_best && !suspect.hasExpectation()) continue;
          auto next = attempt(draft, proposal);
          if (next && next->passed == m_bench.conditions().size()) return next;
          if (next) better.push_back(std::move(*next));
        }
      }
    }
    return std::nullopt;
  }

  static Findings findingsOfLaunch(Findings findings, const LaunchPlan& plan, std::size_t launch) {
    std::erase_if(findings, [&](const Finding& finding) {
      const auto suspects = suspectLaunches(finding, plan);
      // What a launch reads uninitialized, an earlier one should have written.
      const bool isOwed = finding.kind == FindingKind::UninitializedRead && launch < finding.launch;
      return std::ranges::count(suspects, launch) == 0 && !isOwed;
    });
    return findings;
  }

  static advice::Proposals proposalsOf(decltype(Proposer::propose) propose, const Suspect& suspect) {
    try {
      return propose(suspect);
    } catch (const Error&) {
      return {};  // The directives cannot be rewritten that way.
    }
  }

  std::optional<Draft> attempt(const Draft& draft, const Proposal& proposal) {
    if (proposal.edits.empty() || overlap(proposal.edits)) return std::nullopt;
    Draft next{applyEdits(draft.text, proposal.edits), draft.steps};
    if (!m_bench.withoutProposal(next.text) || !m_seen.insert(next.text).second) return std::nullopt;
    const auto& size = m_bench.conditions()[draft.passed].size;
    next.steps.push_back(proposal.words + (size ? fmt::format(" (for {}).", toString({&*size, 1})) : "."));
    auto assessed = assess(std::move(next));
    if (!assessed || assessed->passed < draft.passed) return std::nullopt;
    return assessed->passed > draft.passed || isProgress(draft.findings, assessed->findings) ? assessed : std::nullopt;
  }

  /// A draft is a fix if, under every condition, the source's own faults are gone and none has appeared. At the
  /// source's own size only a warning that it had may be left.
  std::optional<Fix> judge(const Draft& draft) {
    const Findings faults = *m_bench.findingsOf(m_bench.original(), 0);
    const auto isError = [](const Finding& finding) { return finding.severity == Severity::Error; };
    const bool hasCause =
        std::ranges::any_of(faults, [](const Finding& each) { return each.kind != FindingKind::WrongResult; });
    const auto wasToGo = [&](const Finding& finding) {
      // A wrong result is the echo of any other fault, also of one that only another size has.
      return isError(finding) && weightOf(finding, faults) != 0 &&
             (!hasCause || finding.kind != FindingKind::WrongResult);
    };
    Fix fix{*m_bench.withoutProposal(draft.text), draft.steps};
    for (std::size_t index = 0; index < m_bench.conditions().size(); ++index) {
      const auto& size = m_bench.conditions()[index].size;
      const auto& after = m_bench.findingsOf(draft.text, index);
      if (!after || hasNew(*m_bench.findingsOf(m_bench.original(), index), *after)) return std::nullopt;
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

  Bench m_bench;
  std::stop_token m_stop;
  std::set<std::string> m_seen;
  std::optional<Fix> m_best;  // Of those that leave something.
};

}  // namespace

std::optional<Fix> findFix(const Run& run, const Source& source, const std::stop_token& stop) {
  // A part of the grid proves nothing, and each trial of an endless loop would take its whole budget.
  const bool hangs = std::ranges::count(run.findings, FindingKind::StepLimit, &Finding::kind) != 0;
  const bool hasDirectives = blankDirectives(source.text) != source.text || !run.plan->proposal.empty();
  const bool isKernelOfProgram = source.captured && run.plan->language == Language::Cuda;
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
