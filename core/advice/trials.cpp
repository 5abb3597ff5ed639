#include "core/advice/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/languages/make_plan.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::advice {
namespace {

constexpr Count kWorkForHints = Count{1} << 23;  // Threads or elements, over all trials.

Count elementsOfLargest(const LaunchPlan& plan) {
  Count elements = 1;
  for (const Array& array : plan.arrays) elements = std::max<Count>(elements, array.elements());
  return elements;
}

Count workOf(const LaunchPlan& plan) {
  Count threads = 1;
  for (const Launch& launch : plan.launches)
    threads += std::min(launch.grid.volume(), 2 * kWorkForHints) * std::min(launch.block.volume(), 2 * kWorkForHints);
  return std::max(threads, elementsOfLargest(plan));
}

/// An edit may make a loop endless, so a trial gets a few dozen times the steps that the source needs.
std::uint64_t stepsFor(const Run& run, const Source& source, const std::stop_token& stop) {
  constexpr std::uint64_t kMargin = 32;
  if (run.endedEarly) return std::min<std::uint64_t>(run.options.maxSteps, 2'000'000);
  RunOptions options = run.options;
  for (options.maxSteps = 5'000; options.maxSteps < run.options.maxSteps / kMargin; options.maxSteps *= 8)
    if (!runPlan(source, run.plan, options, stop).endedEarly) return options.maxSteps * kMargin;
  return run.options.maxSteps;
}

}  // namespace

Trials::Trials(const Run& run, Source source, Purpose purpose, std::stop_token stop)
    : m_run(run), m_source(std::move(source)), m_purpose(purpose), m_stop(std::move(stop)), m_options(run.options) {
  const LaunchPlan& plan = *run.plan;
  if (!plan.proposal.empty()) m_source.text += "\n" + plan.proposal;
  const Count compilesPerMebibyte = (1 << 20) / (plan.module->text.size() + 1);
  if (purpose == Purpose::Fix) {
    const Count affordable = std::min((Count{1} << 27) / elementsOfLargest(plan), 4 * compilesPerMebibyte);
    m_allowed = 1 + std::clamp<Count>(affordable, 12, 120);
    m_options.maxSteps = stepsFor(run, m_source, m_stop);
  } else if (!run.partial && std::ranges::count(run.findings, FindingKind::StepLimit, &Finding::kind) == 0) {
    m_allowed = std::min<Count>({16, kWorkForHints / workOf(plan), compilesPerMebibyte});
    m_options.maxSteps = std::min<std::uint64_t>(m_options.maxSteps, 5'000'000);
  }
}

Source Trials::sourceOf(const Variant& variant) const {
  Source source = m_source;
  source.text = variant.text;
  source.debug = source.debug || variant.isUnoptimised;
  return variant.size ? withSettings(source, {&*variant.size, 1}) : source;
}

std::optional<Run> Trials::run(const Variant& variant) const {
  const bool isOwnCode = variant.text == original() && !variant.size && !variant.isUnoptimised;
  if (isOwnCode && !variant.tuples && m_run.plan->proposal.empty()) return m_run;
  try {
    const Source source = sourceOf(variant);
    auto plan = isOwnCode && variant.tuples ? m_run.plan : makePlan(source, m_stop);
    if (variant.tuples) {
      auto changed = std::make_shared<LaunchPlan>(*plan);
      changed->launches[variant.tuples->launch].grid = variant.tuples->grid;
      changed->launches[variant.tuples->launch].block = variant.tuples->block;
      plan = changed;
    }
    if (m_purpose == Purpose::Hints && workOf(*plan) > 2 * kWorkForHints) return std::nullopt;
    return runPlan(source, plan, m_options, m_stop);
  } catch (const Error&) {
    return std::nullopt;  // The edit did not compile, so the lead was false.
  }
}

std::optional<Findings> Trials::findingsOf(const Variant& variant) {
  throwIfCancelled(m_stop);
  std::string change = variant.text;
  if (const auto& tuples = variant.tuples)
    change += fmt::format("{}: {}, {}", tuples->launch, sizeText(tuples->grid), sizeText(tuples->block));
  if (!m_known.contains(change) && m_known.size() >= m_allowed) return std::nullopt;
  const Setting size = variant.size.value_or(Setting{});
  const auto [known, isNew] =
      m_known[change].try_emplace(fmt::format("{}={} {}", size.name, toString(size.value), variant.isUnoptimised));
  // A run that ends early has not looked for the finding that a hint is about.
  if (auto result = isNew ? run(variant) : std::nullopt; result && (m_purpose == Purpose::Fix || !result->endedEarly))
    known->second = std::move(result->findings);
  return known->second;
}

}  // namespace gridlens::advice
