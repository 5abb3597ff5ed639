#include "core/grading/smallest_size.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/advice/sweep/boundaries.hpp"
#include "core/base/words.hpp"

namespace gridlens::grading {
namespace {

/// An assignment whose cases all have whole blocks may promise them, and then any answer fails in between.
std::int64_t stepOf(const Assignment& assignment, const SizeConstant& size) {
  const bool isAlwaysWhole = std::ranges::all_of(assignment.cases, [&](const CaseDirective& each) {
    Source source = assignment.source;
    for (const auto& [name, value] : each.constants)
      if (std::ranges::count(assignment.directives.constants, name, &ConstantDirective::name) > 0)
        source.settings.push_back(fmt::format("{}={}", name, value));
    return std::get<std::int64_t>(evaluateExperiment(source).valueOf(size.name)) % size.perBlock == 0;
  });
  return isAlwaysWhole ? size.perBlock : 1;
}

/// Rising, and below the size itself: the first few, and those around a few edges of blocks.
std::set<std::int64_t> candidatesFor(const SizeConstant& size, std::int64_t step) {
  std::set<std::int64_t> values;
  for (std::int64_t edge = 1; edge < size.value; edge *= 2)
    for (const std::int64_t value : {edge * step, edge * size.perBlock, edge * size.perBlock + step})
      if (value < size.value) values.insert(value);
  return values;
}

}  // namespace

std::optional<SmallestFailure> smallestFailureOf(const Assignment& assignment, const AnswerText& answer,
                                                 const AnswerCode& code, const CaseDirective& chosen,
                                                 const CaseRun& failed, const std::stop_token& stop) try {
  const Finding& error = *failed.firstError();
  if (assignment.hasHostCode || error.kind == FindingKind::StepLimit || isTiedToOneSize(error, assignment.directives))
    return std::nullopt;
  RunOptions options = failed.ran.summary.options;
  options.isThorough = error.isOnlyAsWritten || failed.ran.summary.asWritten == nullptr || !error.variable.empty() ||
                       error.kind == FindingKind::UndefinedValue || error.kind == FindingKind::RowOverrun;
  SmallestFailure smallest{.message = failed.submission.lines.reworded(error.statement())};
  CaseDirective shrunk = chosen;
  shrunk.goals.clear();

  for (const SizeConstant& size : sizeConstants(failed.submission.source)) {
    const auto failsAt = [&](std::int64_t value) {
      CaseDirective tried = shrunk;
      tried.constants.push_back({size.name, std::to_string(value)});
      try {
        const CaseRun run = runCase(assignment, submissionOf(assignment, answer, code, tried, stop), options, stop);
        const auto same = std::ranges::find_if(run.ran.summary.findings, [&](const Finding& each) {
          return each.kind == error.kind && each.severity == Severity::Error;
        });
        if (same == run.ran.summary.findings.end()) return false;
        smallest.message = run.submission.lines.reworded(same->statement());
        return true;
      } catch (const Error&) {
        return false;  // The directives cannot take this size.
      }
    };
    const std::int64_t step = stepOf(assignment, size);
    std::int64_t passing = 0;
    std::int64_t failing = size.value;
    for (const std::int64_t value : candidatesFor(size, step))
      if (value < failing) (failsAt(value) ? failing : passing) = value;
    while (failing - passing > step) {
      const std::int64_t middle = passing + (failing - passing) / step / 2 * step;
      if (middle == passing) break;
      (failsAt(middle) ? failing : passing) = middle;
    }
    shrunk.constants.push_back({size.name, std::to_string(failing)});
    appendListed(smallest.size, fmt::format("{} = {}", size.name, failing));
  }
  return smallest.size.empty() ? std::nullopt : std::optional(smallest);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace gridlens::grading
