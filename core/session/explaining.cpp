#include "core/session/explaining.hpp"

#include <fmt/core.h>

#include <exception>
#include <span>

#include "core/device/hosted_run.hpp"
#include "core/directives/language.hpp"
#include "core/directives/scope.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/explain.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/report.hpp"
#include "core/report/text_report.hpp"
#include "core/session/runs.hpp"

namespace gridlens::session {
namespace {

/// "img[12][40]", Fortran's "img(41, 13)", or with one flat subscript. Subscripts may use the experiment's constants.
Question::Element elementOf(const std::string& text, const LaunchPlan& plan, const Source& source) {
  try {
    const Vocabulary& words = vocabularyOf(plan.language);
    const Expr element = parseExpression(text, nullptr, dialectOf(plan.language));
    const auto array = plan.findArray(element.name);
    const bool isScalar = element.kind == Expr::Kind::Name && array && plan.arrays[*array].shape.empty();
    const bool isFortran = element.kind == Expr::Kind::Call && words.subscripts == SubscriptStyle::Fortran;
    if (element.kind != Expr::Kind::Subscript && !isScalar && !isFortran)
      throw ExpressionError("write an element as c[1000] or img[12][40]", 0);
    if (!array) {
      std::string names;
      for (const Array& known : plan.arrays) names += (names.empty() ? "; the arrays are " : ", ") + known.name;
      throw ExpressionError(fmt::format("there is no array '{}'{}", element.name, names), 0);
    }
    const auto& shape = plan.arrays[*array].shape;
    if ((isFortran || element.operands.size() > 1) && element.operands.size() != shape.size())
      throw ExpressionError(fmt::format("'{}' is {}-dimensional", element.name, shape.size()), 0);

    Directives constants{parseDirectives(source.text + "\n" + plan.proposal, source.file).constants};
    const Experiment experiment =
        words.directive.empty() ? Experiment() : evaluateExperiment(source, std::move(constants));
    if (isFortran || (words.subscripts == SubscriptStyle::Python && element.operands.size() > 1)) {
      std::vector<std::int64_t> subscripts;
      subscripts.reserve(element.operands.size());
      for (const Expr& each : element.operands)
        subscripts.push_back(integerOf(experiment.valueOf(each.span.in(text)), 0));
      return {element.name, plan.arrays[*array].elementAt(subscripts)};
    }
    std::uint64_t flat = 0;
    for (std::size_t axis = 0; axis < element.operands.size(); ++axis)
      flat =
          (axis == 0 ? 0 : flat * shape[axis]) + integerOf(experiment.valueOf(element.operands[axis].span.in(text)), 0);
    return {element.name, static_cast<std::int64_t>(flat)};
  } catch (const ExpressionError& error) {
    throw Error(fmt::format("in --element '{}': {}", text, error.message()), source.file);
  }
}

std::string reportOf(const Explanation& explanation, const Question& question, const LaunchPlan& plan, Format format) {
  return format.json ? jsonReport(explanation) : textReport(explanation, question, plan, format.style);
}

/// Without this, "no thread touches it" would hide that no thread ran.
void warnOfRefusedLaunch(const LaunchPlan& plan, const DeviceProfile& device, std::vector<Diagnostic>& remarks) {
  for (const Launch& launch : plan.launches) {
    const auto refusal = checkLaunch(device, launch.grid, launch.block, launch.sharedBytes);
    if (!refusal) continue;
    remarks.push_back(
        {"the run ends before this launch. " + refusal->reason, plan.file, launch.line, 0, Severity::Warning});
    return;
  }
}

void warnOfEarlyEnd(const Run& run, std::vector<Diagnostic>& remarks) {
  for (const Finding& finding : run.findings) {
    if (finding.kind != FindingKind::Assert && finding.kind != FindingKind::StepLimit) continue;
    remarks.push_back({"the run ends here: " + finding.message, run.plan->file, finding.line, 0, Severity::Warning});
    return;
  }
}

/// Each captured launch is asked in turn. One that lacks the array or the thread has no part in the answer.
Answer explainHostCode(const Source& source, const RunOptions& options, const Question& asked,
                       const std::string& element, Format format, const Progress& progress) {
  const HostedRun hosted = runHosted(source, options, asked.launch, {}, {progress});
  const Capture& picked = hosted.pick(asked.launch);
  Explanation all;
  std::optional<Question> answered;
  std::exception_ptr refusal;
  for (const Capture& capture : asked.launch ? std::span(&picked, 1) : std::span(hosted.captures)) {
    try {
      const Source part = sourceOf(capture.run, source);
      Question question{.thread = asked.thread, .maxAccesses = asked.maxAccesses - all.accesses.size()};
      if (!element.empty()) question.element = elementOf(element, *capture.run.plan, part);
      Explanation one = gridlens::explain(part, options, question, {}, progress);
      if (part.file != source.file || part.text.size() > source.text.size()) {
        const auto file = std::make_shared<const OtherFile>(OtherFile{part.file, part.text});
        for (ExplainedAccess& access : one.accesses) access.file = file;
        for (FailedGuard& guard : one.guards) guard.file = file;
      }
      for (ExplainedAccess& access : one.accesses) all.accesses.emplace_back(std::move(access)).launch = capture.launch;
      for (FailedGuard& guard : one.guards) all.guards.emplace_back(std::move(guard)).launch = capture.launch;
      all.omitted += one.omitted;
      answered = question;
    } catch (const Error&) {
      if (!refusal) refusal = std::current_exception();
    }
  }
  if (!answered) std::rethrow_exception(refusal);
  const LaunchPlan& plan = *hosted.summary.plan;
  Answer answer{reportOf(all, *answered, plan, format)};
  if (!asked.launch && hosted.captures.size() < plan.launches.size())
    answer.remarks.push_back({fmt::format("this covers {} of the {} launches; --in-launch asks about any other",
                                          hosted.captures.size(), plan.launches.size()),
                              source.file, 0, 0, Severity::Note});
  return answer;
}

}  // namespace

Explanation explain(const Source& source, const Run& run, const Question& question, const std::stop_token& stop) {
  return gridlens::explain(source, run.options, question, stop);
}

Answer explain(Source source, const RunOptions& options, Question question, const std::string& element, Format format,
               const Progress& progress) {
  if (isHosted(source)) return explainHostCode(source, options, question, element, format, progress);
  source.debug = true;  // As `explain` compiles it, so that one compile serves both.
  const auto plan = makePlan(source);
  if (!element.empty()) question.element = elementOf(element, *plan, source);
  if (question.launch) requireLaunch(*plan, *question.launch);
  const Explanation explanation = gridlens::explain(source, options, question, {}, progress);
  Answer answer{reportOf(explanation, question, *plan, format)};
  warnOfRefusedLaunch(*plan, *options.device, answer.remarks);
  RunOptions once = options;
  once.isThorough = false;
  if (explanation.accesses.empty() && explanation.guards.empty())
    warnOfEarlyEnd(runPlan(source, plan, once, {}, progress), answer.remarks);
  return answer;
}

}  // namespace gridlens::session
