#include "core/advice/hints.hpp"

#include <algorithm>
#include <functional>

#include "core/advice/rules/rules.hpp"

namespace gridlens {
namespace advice {
namespace {

const Finding* counterpart(const Finding& finding, const Findings& findings) {
  const auto found = std::ranges::find(findings, keyOf(finding), keyOf);
  return found == findings.end() ? nullptr : &*found;
}

class Adviser {
 public:
  Adviser(const Run& run, const Source& source, const std::stop_token& stop)
      : m_trials(run, source, Trials::Purpose::Hints, stop), m_whole(run, {m_trials.original()}, m_trials, stop) {
    std::ranges::copy_if(run.findings, std::back_inserter(m_faults),
                         [](const Finding& finding) { return finding.severity != Severity::Note; });
  }

  std::string hintFor(const Finding& finding) {
    for (const auto& [hint, left] : m_proven)
      if (shows(Proof::Mends, finding, left)) return hint;
    for (const std::size_t launch : suspectLaunches(finding, *m_whole.run.plan)) {
      const Suspect& suspect = m_suspects.try_emplace(launch, m_whole, launch, m_faults).first->second;
      for (const Rule& rule : rules())
        for (const Remedy& remedy : rule.remediesFor(suspect, finding))
          if (!remedy.hint.empty() && isBorneOut(remedy, finding)) return remedy.hint;
    }
    return {};
  }

 private:
  bool isBorneOut(const Remedy& remedy, const Finding& finding) {
    if (remedy.proof == Proof::Evident) return true;
    const auto left = remedy.tuples ? m_trials.findingsOf({.text = m_trials.original(), .tuples = remedy.tuples})
                                    : m_whole.tryOut(remedy.edits);
    if (!left || !shows(remedy.proof, finding, *left)) return false;
    m_proven.emplace_back(remedy.hint, *left);
    return true;
  }

  bool shows(Proof proof, const Finding& finding, const Findings& left) const {
    const Findings& before = m_whole.run.findings;
    const auto wasThere = [&](const Finding& now) {
      if (now.severity != Severity::Error && std::ranges::count(before, now.kind, &Finding::kind) != 0) return true;
      const Finding* old = counterpart(now, before);
      return old != nullptr && (!now.elements || !old->elements || now.elements->count <= old->elements->count);
    };
    if (proof == Proof::Clean) return left.empty();
    return counterpart(finding, left) == nullptr && (proof == Proof::Removes || std::ranges::all_of(left, wasThere));
  }

  Trials m_trials;
  FaultyRun m_whole;
  Findings m_faults;
  std::map<std::size_t, Suspect> m_suspects;
  /// Hints that a trial bore out, with what it left. Each serves every finding that it mends.
  std::vector<std::pair<std::string, Findings>> m_proven;
};

}  // namespace
}  // namespace advice

void addHints(Run& run, const Source& source, const std::stop_token& stop) {
  // Hints about a launch are in CUDA's words. The languages that are translated to it word their own.
  const LanguageTraits& language = run.plan->traits();
  if (!language.isCpp && !language.isPython) return;
  constexpr std::size_t kMaxHints = 32;  // Nobody reads further.
  std::size_t asked = 0;
  std::optional<advice::Adviser> adviser;
  // A note comes last, since it may be the echo of an error.
  std::vector<std::reference_wrapper<Finding>> findings(run.findings.begin(), run.findings.end());
  std::ranges::stable_partition(findings, [](const Finding& finding) { return finding.severity != Severity::Note; });
  for (Finding& finding : findings) {
    throwIfCancelled(stop);
    const bool wantsHint = finding.hint.empty() && finding.kind != FindingKind::TruncatedGrid &&
                           (finding.severity != Severity::Note || finding.kind == FindingKind::RedundantWrite);
    const auto mayExplain = [&](const advice::Rule& rule) { return rule.mayExplain(finding, language); };
    if (!wantsHint || std::ranges::none_of(advice::rules(), mayExplain) || asked++ >= kMaxHints) continue;
    if (!adviser) adviser.emplace(run, source, stop);
    finding.hint = adviser->hintFor(finding);
  }
}

}  // namespace gridlens
