#include "core/grading/case_run.hpp"

#include <algorithm>

#include "core/advice/lost_elements.hpp"
#include "core/device/hosted_run.hpp"
#include "core/model/wording.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::grading {
namespace {

void applyRules(Run& run, const Assignment& assignment) {
  std::erase_if(run.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::MissedGoal &&
           assignment.keepsKernel(run.plan->launches[*finding.launch].kernel);
  });
  for (Finding& finding : run.findings)
    if (finding.kind == FindingKind::NothingLaunched ||
        std::ranges::count(assignment.directives.grading.forbidden, finding.kind, &ForbidDirective::kind) > 0)
      finding.severity = Severity::Error;
}

}  // namespace

const Finding* CaseRun::firstError() const {
  const auto first = std::ranges::find(ran.summary.findings, Severity::Error, &Finding::severity);
  return first != ran.summary.findings.end() ? &*first : nullptr;
}

CaseRun runCase(const Assignment& assignment, Submission submission, const RunOptions& options,
                const std::stop_token& stop) {
  CaseRun result{std::move(submission)};
  const Source& source = result.submission.source;
  try {
    if (assignment.hasHostCode) {
      result.ran = runHosted(source, options, std::nullopt, stop);
      addLostElements(result.ran, source, stop);
    } else {
      result.ran.summary = runSource(source, options, stop);
      addLostElements(result.ran.summary, source, stop);
    }
  } catch (const Error& error) {
    throw result.submission.lines.placed(error);
  }
  applyRules(result.ran.summary, assignment);
  return result;
}

std::vector<Mistake> mistakesOf(const CaseRun& run) {
  constexpr std::size_t kMostListed = 5;
  const Run& summary = run.ran.summary;
  std::vector<Mistake> mistakes;
  for (const Severity severity : {Severity::Error, Severity::Warning})
    for (const Finding& finding : summary.findings)
      if (finding.severity == severity && mistakes.size() < kMostListed)
        mistakes.push_back(run.submission.lines.placed(Mistake{.kind = toString(finding.kind),
                                                               .severity = severity,
                                                               .buffer = finding.buffer,
                                                               .line = lineToShow(finding, *summary.plan),
                                                               .message = finding.statement(),
                                                               .hint = finding.hint}));
  return mistakes;
}

}  // namespace gridlens::grading
