#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/device/hosted_run.hpp"
#include "core/directives/language.hpp"
#include "core/directives/scope.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/report.hpp"

namespace gridlens::cli {
namespace {

constexpr std::size_t kAccessesInText = 200;

/// "img[12][40]", Fortran's "img(41, 13)", or with one flat subscript. Subscripts may use the experiment's constants.
Question::Element elementOf(const std::string& text, const LaunchPlan& plan, const Source& source) {
  try {
    const Expr element = parseExpression(text, nullptr, dialectOf(plan.language));
    const auto array = plan.findArray(element.name);
    const bool isScalar = element.kind == Expr::Kind::Name && array && plan.arrays[*array].shape.empty();
    const bool isFortran = element.kind == Expr::Kind::Call && plan.language == Language::Asr;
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
        plan.language == Language::CudaLink ? Experiment() : evaluateExperiment(source, std::move(constants));
    if (isFortran || (plan.language == Language::Numba && element.operands.size() > 1)) {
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

/// Without this, "no thread touches it" would hide that no thread ran.
void warnOfRefusedLaunch(const LaunchPlan& plan, const DeviceProfile& device, const Source& source) {
  for (const Launch& launch : plan.launches) {
    const auto refusal = checkLaunch(device, launch.grid, launch.block, launch.sharedBytes);
    if (!refusal) continue;
    printError(Error({Diagnostic{"the run ends before this launch. " + refusal->reason, plan.file, launch.line, 0,
                                 Severity::Warning}}),
               source);
    return;
  }
}

void warnOfEarlyEnd(const Run& run, const Source& source) {
  for (const Finding& finding : run.findings) {
    if (finding.kind != FindingKind::Assert && finding.kind != FindingKind::StepLimit) continue;
    printError(Error({Diagnostic{"the run ends here: " + finding.message, run.plan->file, finding.line, 0,
                                 Severity::Warning}}),
               source);
    return;
  }
}

/// Each captured launch is asked in turn. One that lacks the array or the thread has no part in the answer.
int explainHostCode(const Source& source, const Options& options) {
  const HostedRun hosted = runHosted(source, options.run, options.launch);
  const Capture& picked = hosted.pick(options.launch);
  const std::size_t most = options.maxAccesses.value_or(options.json ? Question().maxAccesses : kAccessesInText);
  Explanation all;
  std::optional<Question> answered;
  std::exception_ptr refusal;
  for (const Capture& capture : options.launch ? std::span(&picked, 1) : std::span(hosted.captures)) {
    try {
      const Source part = sourceOf(capture, source);
      Question question;
      question.maxAccesses = most - all.accesses.size();
      if (!options.element.empty()) question.element = elementOf(options.element, *capture.run.plan, part);
      if (options.thread) question.thread = {options.block.value_or(kOrigin), *options.thread};
      Explanation one = explain(part, options.run, question);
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
  if (!options.launch && hosted.captures.size() < plan.launches.size())
    printError(Error({Diagnostic{fmt::format("this covers {} of the {} launches; --in-launch asks about any other",
                                             hosted.captures.size(), plan.launches.size()),
                                 source.file, 0, 0, Severity::Note}}));
  print(options.json ? jsonReport(all) : textReport(all, *answered, plan, styleOf(stdout)));
  return kExitClean;
}

int explainSource(Source source, const Options& options) {
  if (isHosted(source)) return explainHostCode(source, options);
  source.debug = true;  // As `explain` compiles it, so that one compile serves both.
  const auto plan = makePlan(source);
  Question question{.launch = options.launch};
  question.maxAccesses = options.maxAccesses.value_or(options.json ? question.maxAccesses : kAccessesInText);
  if (!options.element.empty()) question.element = elementOf(options.element, *plan, source);
  if (options.thread) question.thread = {options.block.value_or(kOrigin), *options.thread};
  if (options.launch && *options.launch >= plan->launches.size())
    throw Error(fmt::format("there is no launch {}; the experiment has {}, counted from 0", *options.launch,
                            plan->launches.size()),
                source.file);

  const Explanation explanation = explain(source, options.run, question);
  warnOfRefusedLaunch(*plan, *options.run.device, source);
  if (explanation.accesses.empty() && explanation.guards.empty())
    warnOfEarlyEnd(runPlan(source, plan, options.run), source);
  print(options.json ? jsonReport(explanation) : textReport(explanation, question, *plan, styleOf(stdout)));
  return kExitClean;
}

}  // namespace

int explainCommand(const Options& options) {
  if (options.element.empty() && !options.thread)
    throw Error("explain needs --element 'c[1000]', or --block 3 --thread 232, or both");
  return withSource(options, options.files.back(),
                    [&](const Source& source) { return explainSource(source, options); });
}

}  // namespace gridlens::cli
