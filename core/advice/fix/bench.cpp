#include "core/advice/fix/bench.hpp"

#include <algorithm>

#include "core/advice/sweep/boundaries.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kMaxTrials = 120;
constexpr std::size_t kLeastTrials = 12;
constexpr std::uint64_t kElementBudget = 1 << 27;  // Over all trials.
constexpr std::uint64_t kPtxBudget = 4 << 20;
constexpr std::uint64_t kStepsWithoutMeasure = 2'000'000;

std::size_t trialsFor(const LaunchPlan& plan) {
  std::uint64_t elements = 1;
  for (const Array& array : plan.arrays) elements = std::max(elements, array.elements());
  const std::uint64_t affordable = std::min(kElementBudget / elements, kPtxBudget / (plan.module->text.size() + 1));
  return std::clamp<std::size_t>(affordable, kLeastTrials, kMaxTrials);
}

/// An edit may make a loop endless, so a trial gets a few dozen times the steps that the source needs.
std::uint64_t stepsFor(const Run& run, const Source& source, const std::stop_token& stop) {
  constexpr std::uint64_t kMargin = 32;
  if (run.endedEarly) return std::min(run.options.maxSteps, kStepsWithoutMeasure);
  RunOptions options = run.options;
  for (options.maxSteps = 5'000; options.maxSteps < run.options.maxSteps / kMargin; options.maxSteps *= 8)
    if (!runPlan(source, run.plan, options, stop).endedEarly) return options.maxSteps * kMargin;
  return run.options.maxSteps;
}

}  // namespace

bool isFault(const Finding& finding) {
  if (finding.kind == FindingKind::MissedGoal) return false;  // It is about cost, and the kernel is right.
  return finding.severity == Severity::Error ||
         (finding.severity == Severity::Warning &&
          (finding.kind == FindingKind::TruncatedGrid || finding.kind == FindingKind::BarrierDivergence));
}

Bench::Bench(const Run& run, const Source& source, std::stop_token stop)
    : m_run(run),
      m_source(source),
      m_proposal(run.plan->proposal.empty() ? "" : "\n" + run.plan->proposal),
      m_stop(std::move(stop)),
      m_maxSteps(stepsFor(run, source, m_stop)),
      m_trialsLeft(trialsFor(*run.plan) + 1) {
  m_source.text += m_proposal;
  m_directives = evaluateExperiment(m_source).directives;
  const auto addIfItRuns = [&](const Condition& condition) {
    m_conditions.push_back(condition);
    const auto& findings = findingsOf(original(), m_conditions.size() - 1);
    if (findings && std::ranges::count(*findings, FindingKind::StepLimit, &Finding::kind) == 0) return;
    m_conditions.pop_back();
    m_known[original()].erase(m_conditions.size());
  };
  for (const Setting& size : boundarySizes(m_source)) addIfItRuns({size});
  if (run.plan->traits().isCpp && !source.debug) addIfItRuns({.isUnoptimised = true});
}

std::optional<std::string> Bench::withoutProposal(const std::string& text) const {
  if (!text.ends_with(m_proposal)) return std::nullopt;
  return text.substr(0, text.size() - m_proposal.size());
}

Source Bench::sourceOf(const std::string& text, std::size_t condition) const {
  const auto& [size, isUnoptimised] = m_conditions[condition];
  Source source = m_source;
  source.text = text;
  source.debug = source.debug || isUnoptimised;
  return size ? withSettings(source, {&*size, 1}) : source;
}

std::optional<Run> Bench::run(const std::string& text, std::size_t condition) const {
  if (condition == 0 && text == original() && m_proposal.empty()) return m_run;
  RunOptions options = m_run.options;
  options.maxSteps = m_maxSteps;
  try {
    Run result = runSource(sourceOf(text, condition), options, m_stop);
    if (condition != 0)
      std::erase_if(result.findings, [&](const Finding& finding) { return isTiedToOneSize(finding, m_directives); });
    return result;
  } catch (const Error&) {
    return std::nullopt;  // The edit did not compile, so the lead was false.
  }
}

const std::optional<std::vector<Finding>>& Bench::findingsOf(const std::string& text, std::size_t condition) {
  static const std::optional<std::vector<Finding>> kUntried;
  throwIfCancelled(m_stop);
  if (!m_known.contains(text)) {
    if (m_trialsLeft == 0) return kUntried;
    --m_trialsLeft;
  }
  const auto [known, isNew] = m_known[text].try_emplace(condition);
  if (!isNew) return known->second;
  if (auto result = run(text, condition)) {
    // Threads that newly write the same element are doing each other's work.
    const auto isNewOverlap = [&](const Finding& finding) {
      return condition == 0 && !m_run.endedEarly && finding.kind == FindingKind::RedundantWrite &&
             std::ranges::count(m_run.findings, finding.buffer, &Finding::buffer) == 0;
    };
    std::erase_if(result->findings, [&](const Finding& each) { return !isFault(each) && !isNewOverlap(each); });
    known->second = std::move(result->findings);
  }
  return known->second;
}

}  // namespace gridlens::advice
