#include "core/advice/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/languages/make_plan.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kMaxTrials = 16;
constexpr std::size_t kPtxBudget = 1 << 20;     // Bytes compiled, over all trials.
constexpr Count kWorkBudget = Count{1} << 23;   // Threads or elements, over all trials.
constexpr std::uint64_t kMaxSteps = 5'000'000;  // An edit may make a loop endless.

Count workOf(const LaunchPlan& plan) {
  Count work = 1;
  for (const Launch& launch : plan.launches)
    work += std::min(launch.grid.volume(), 2 * kWorkBudget) * std::min(launch.block.volume(), 2 * kWorkBudget);
  for (const Array& array : plan.arrays) work = std::max<Count>(work, array.elements());
  return work;
}

const Finding* counterpart(const Finding& finding, const std::vector<Finding>& findings) {
  const auto found = std::ranges::find(findings, keyOf(finding), keyOf);
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace

bool Trial::removes(const Finding& finding) const { return ran() && counterpart(finding, *m_findings) == nullptr; }

bool Trial::mends(const Finding& finding) const {
  const auto wasThere = [&](const Finding& left) {
    if (left.severity != Severity::Error && std::ranges::count(m_original->findings, left.kind, &Finding::kind) != 0)
      return true;
    const Finding* before = counterpart(left, m_original->findings);
    return before != nullptr &&
           (!left.elements || !before->elements || left.elements->count <= before->elements->count);
  };
  return removes(finding) && std::ranges::all_of(*m_findings, wasThere);
}

Trials::Trials(const Run& run, Source source, std::stop_token stop)
    : m_run(run),
      m_source(std::move(source)),
      m_stop(std::move(stop)),
      m_allowed(std::min<Count>(kMaxTrials, kWorkBudget / workOf(*run.plan))) {
  m_allowed = std::min(m_allowed, kPtxBudget / (run.plan->module->text.size() + 1));
  if (run.partial || std::ranges::count(run.findings, FindingKind::StepLimit, &Finding::kind) != 0) m_allowed = 0;
}

Trial Trials::withTuples(std::size_t launch, const Dim3& grid, const Dim3& block) {
  return attempt(fmt::format("{}: {}, {}", launch, sizeText(grid), sizeText(block)), m_source, [&] {
    auto plan = std::make_shared<LaunchPlan>(*m_run.plan);
    plan->launches[launch].grid = grid;
    plan->launches[launch].block = block;
    return plan;
  });
}

Trial Trials::withEdits(const TextEdits& edits) {
  if (edits.empty()) return {m_run, std::nullopt};
  Source source = m_source;
  // A bare kernel keeps the directives that it was run with, whatever the edit would suggest.
  source.text = applyEdits(source.text, edits) + "\n" + m_run.plan->proposal;
  return attempt(source.text, source, [&] { return makePlan(source, m_stop); }, edits);
}

Trial Trials::attempt(const std::string& change, const Source& source, const PlanMaker& makeChangedPlan,
                      const TextEdits& edits) {
  if (const auto done = m_done.find(change); done != m_done.end()) return m_latest.emplace(done->second);
  if (m_done.size() >= m_allowed) return {m_run, std::nullopt};
  RunOptions options = m_run.options;
  options.maxSteps = std::min(options.maxSteps, kMaxSteps);
  std::optional<std::vector<Finding>> findings;
  try {
    const auto plan = makeChangedPlan();
    if (workOf(*plan) <= 2 * kWorkBudget) {
      Run run = runPlan(source, plan, options, m_stop);
      if (!run.endedEarly) findings = std::move(run.findings);
    }
  } catch (const Error&) {
    findings.reset();  // The edit did not compile, so the lead was false.
  }
  m_done.emplace(change, m_latest.emplace(m_run, std::move(findings), edits));
  return *m_latest;
}

}  // namespace gridlens::advice
