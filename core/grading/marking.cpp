#include "core/grading/marking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/advice/hints.hpp"
#include "core/advice/hosted_hints.hpp"
#include "core/base/words.hpp"
#include "core/grading/smallest_size.hpp"
#include "core/queries/element_map.hpp"
#include "core/report/figure.hpp"
#include "core/scenes/pictures.hpp"

namespace gridlens::grading {
namespace {

CaseGrade blankGradeOf(const CaseDirective& each) {
  std::string settings;
  for (const auto& [name, value] : each.constants) appendListed(settings, fmt::format("{} = {}", name, value));
  if (!each.arguments.empty()) appendListed(settings, fmt::format("arguments = \"{}\"", joined(each.arguments, " ")));
  for (const std::string& goal : each.goals) appendListed(settings, goal);
  return {.name = each.name, .settings = settings, .points = each.points, .isHidden = each.isHidden};
}

std::vector<Mistake> causesOf(const Error& error, const AnswerText& answer) {
  constexpr std::size_t kMostListed = 5;
  std::vector<Mistake> causes;
  for (const Diagnostic& each : error.diagnostics()) {
    if (each.severity != Severity::Error || causes.size() == kMostListed) continue;
    const std::string_view code = each.file == answer.file ? trimmed(lineText(answer.text, each.line)) : "";
    causes.push_back({.kind = Mistake::kCannotRun,
                      .file = each.file,
                      .line = each.line,
                      .code = std::string(code),
                      .message = each.message});
  }
  if (causes.empty()) causes.push_back({.kind = Mistake::kCannotRun, .file = answer.file, .message = error.what()});
  return causes;
}

std::string lastOutputOf(const Run& run) {
  constexpr std::size_t kShownBytes = 2000;
  const std::string all = run.host ? run.host->text + run.host->errors : "";
  return all.size() <= kShownBytes ? all : "…" + all.substr(all.size() - kShownBytes);
}

/// An endless loop should cost a class seconds, and a slow but sound answer must stay below the limit. That counts the
/// steps of one block, which may do all the work, or its share many times over, or loop as often as an argument says.
std::uint64_t stepsAllowedAfter(const Run& trial, const Assignment& assignment) {
  if (trial.endedEarly || trial.launches.empty()) return 0;
  double elements = 0;
  for (const Array& array : trial.plan->arrays) elements += static_cast<double>(array.elements());
  double most = 0;
  for (std::size_t number = 0; number < trial.launches.size(); ++number) {
    const Launch& launch = trial.plan->launches[number];
    const auto blocks = static_cast<double>(std::max<std::uint64_t>(trial.launches[number].blocksRun, 1));
    const double steps = static_cast<double>(trial.launches[number].steps) / blocks;
    double loops = 0;
    for (const Argument& argument : launch.arguments) loops = std::max(loops, argument.wholeValue().value_or(0));
    const double share = assignment.takesLaunch ? elements : elements / blocks;
    const double ofAnswer =
        50 * elements + 2000 * share + 5 * loops * static_cast<double>(launch.block.volume()) + 20 * steps;
    most = std::max(most, assignment.keepsKernel(launch.kernel) ? 2 * steps : ofAnswer);
  }
  constexpr double kLeastSteps = 2e6;
  return static_cast<std::uint64_t>(std::min(kLeastSteps + most, static_cast<double>(trial.options.maxSteps)));
}

/// The array of the finding, in the launch that made it or last wrote there.
Figure figureFor(const CaseRun& failed, const std::stop_token& stop) {
  const Finding& error = *failed.firstError();
  const bool isCaptured = failed.ran.summary.host.has_value();
  if (error.kind == FindingKind::StepLimit || (isCaptured && failed.ran.captures.empty())) return {};
  const Run& run = isCaptured ? failed.ran.pick(std::nullopt).run : failed.ran.summary;
  std::size_t launch = isCaptured ? 0 : error.launch.value_or(0);
  for (std::size_t each = 0; !isCaptured && !error.launch && each < run.launches.size(); ++each)
    if (findArrayOfLaunch(*run.plan, each, error.buffer)) launch = each;
  if (!run.launches.at(launch).ran) return {};
  const auto literal = runAsWritten(run, launch);
  const Run& shown = literal ? *literal : run;
  auto array = findArrayOfLaunch(*shown.plan, launch, error.buffer);
  if (!array) array = mostTellingArray(shown, launch);
  if (!array) return {};
  const auto maps = mapElements(shown, {launch, {*array}, mostTellingBlock(shown, launch, {*array})}, stop);
  return figureOf(*scenes::elementPicture(maps.front(), shown.plan->launches[launch], {}, stop));
}

class Marker {
 public:
  Marker(const Assignment& assignment, AnswerText answer, const Marking& marking, const std::stop_token& stop)
      : m_assignment(assignment),
        m_answer(std::move(answer)),
        m_marking(marking),
        m_stop(stop),
        m_grade{m_answer.file} {
    m_answer.text = withPlainLineEnds(m_answer.text);
    for (const CaseDirective& each : assignment.cases) m_grade.cases.push_back(blankGradeOf(each));
  }

  AnswerGrade mark() && {
    try {
      m_code = (m_assignment.isPython() ? pythonCodeOf : cudaCodeOf)(m_assignment, m_answer, m_stop);
    } catch (const Error& error) {
      for (CaseGrade& each : m_grade.cases) each.mistakes = causesOf(error, m_answer);
      return std::move(m_grade);
    }
    m_grade.notes = m_code.notes;
    for (std::size_t number = 0; number < m_grade.cases.size(); ++number) {
      markCase(number);
      if (m_marking.listener) m_marking.listener(m_grade);
      // Each case of host code takes seconds, so its trial ends once it is clear that something is checked.
      const bool endsEarly =
          m_marking.purpose == Purpose::Verdict || (m_marking.purpose == Purpose::Trial && m_assignment.hasHostCode);
      if (endsEarly && !m_grade.cases[number].passed) break;
    }
    if (m_marking.purpose == Purpose::Grade && m_studied) addFeedback();
    return std::move(m_grade);
  }

 private:
  void markCase(std::size_t number) {
    CaseGrade& grade = m_grade.cases[number];
    RunOptions options = m_marking.options;
    if (number < m_marking.stepsAllowed.size() && m_marking.stepsAllowed[number] != 0)
      options.maxSteps = m_marking.stepsAllowed[number];
    try {
      CaseRun run =
          runCase(m_assignment, submissionOf(m_assignment, m_answer, m_code, m_assignment.cases[number], m_stop),
                  options, m_stop);
      grade.passed = run.ran.summary.verdict().passes();
      grade.mistakes = mistakesOf(run);
      if (m_marking.purpose == Purpose::Trial) grade.stepsAllowed = stepsAllowedAfter(run.ran.summary, m_assignment);
      if (grade.passed) return;
      grade.output = lastOutputOf(run.ran.summary);
      if (m_studied && (grade.isHidden || !m_grade.cases[m_studiedCase].isHidden)) return;
      m_studied.emplace(std::move(run));
      m_studiedCase = number;
    } catch (const Error& error) {
      grade.mistakes = causesOf(error, m_answer);
    }
  }

  /// The points are settled by now, so a part that cannot be made is only left out.
  void addFeedback() {
    CaseGrade& grade = m_grade.cases[m_studiedCase];
    const auto attempt = [&](const auto& add) {
      try {
        add();
      } catch (const Error&) {
        return;
      }
      if (m_marking.listener) m_marking.listener(m_grade);
    };
    attempt([&] { grade.figure = figureFor(*m_studied, m_stop); });
    attempt([&] {
      const Source& source = m_studied->submission.source;
      m_assignment.hasHostCode ? addHints(m_studied->ran, source, m_stop)
                               : addHints(m_studied->ran.summary, source, m_stop);
      grade.mistakes = mistakesOf(*m_studied);
    });
    if (const auto smallest =
            smallestFailureOf(m_assignment, m_answer, m_code, m_assignment.cases[m_studiedCase], *m_studied, m_stop)) {
      grade.smallestSize = smallest->size;
      grade.messageAtSmallest = smallest->message;
    }
  }

  const Assignment& m_assignment;
  AnswerText m_answer;
  const Marking& m_marking;
  const std::stop_token& m_stop;
  AnswerGrade m_grade;
  AnswerCode m_code;
  std::optional<CaseRun> m_studied;  // The first failure that ran; one that students can see, if there is any.
  std::size_t m_studiedCase = 0;
};

}  // namespace

AnswerGrade failedGrade(const Assignment& assignment, const std::string& file, const std::string& why) {
  AnswerGrade grade{file};
  for (const CaseDirective& each : assignment.cases)
    grade.cases.emplace_back(blankGradeOf(each)).mistakes = {
        {.kind = Mistake::kCannotRun, .file = file, .message = why}};
  return grade;
}

AnswerGrade mark(const Assignment& assignment, AnswerText answer, const Marking& marking, const std::stop_token& stop) {
  return Marker(assignment, std::move(answer), marking, stop).mark();
}

}  // namespace gridlens::grading
