#include "core/grading/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/directives/language.hpp"
#include "core/directives/rewrite.hpp"
#include "core/grading/answer_launches.hpp"

namespace gridlens::grading {
namespace {

using From = JoinedText::From;

/// Taking code out may leave a comment at the start of its line, or end one that went on, and so make a directive.
std::string withoutAnyDirective(std::string text, Language language) {
  for (std::string before; text != before;) text = withSpacesForDirectives(before = text, language);
  return text;
}

/// An overload of a reference kernel might be launched in its place.
void refuseNamesakes(const Assignment& assignment, const Submission& submission, const std::stop_token& stop) {
  const auto tree = syntax::parse(compilerInput(submission.source), stop);
  for (const syntax::Node* function : tree->functions()) {
    const bool isGiven =
        function->file == 0
            ? function->line <= submission.source.assignmentLines
            : std::ranges::count(assignment.tree->files, tree->files[function->file].path, &syntax::File::path) > 0;
    if (!isGiven && function->isKernel() && assignment.keepsKernel(function->name))
      throw Error(fmt::format("the kernel '{}' is the assignment's own; give yours another name", function->name),
                  submission.source.file, function->file == 0 ? function->line : 0);
  }
}

}  // namespace

// The case's constants become settings or, where they are the source's own, edits of its text.
Source sourceForCase(const Assignment& assignment, std::string text, const CaseDirective& chosen) {
  Source source = assignment.source;
  source.arguments.insert(source.arguments.end(), chosen.arguments.begin(), chosen.arguments.end());
  for (const auto& [name, value] : chosen.constants) {
    if (std::ranges::count(assignment.directives.constants, name, &ConstantDirective::name) > 0) {
      source.settings.push_back(fmt::format("{}={}", name, value));
      continue;
    }
    try {
      text = applyEdits(text, setConstant(text, name, value));
    } catch (const Error&) {
      throw Error(fmt::format("this case sets '{}', which is no constant of the directives, and no macro or constant "
                              "outside the functions",
                              name),
                  source.file, chosen.line);
    }
  }
  source.text = std::move(text);
  return source;
}

void requireSoundCases(const Assignment& assignment) {
  if (!assignment.hasHostCode) evaluateExperiment(assignment.source);
  for (const CaseDirective& each : assignment.cases) {
    const Source source = sourceForCase(assignment, assignment.source.text, each);
    try {
      if (!assignment.hasHostCode) evaluateExperiment(source);
    } catch (const Error& error) {
      constexpr std::string_view kFlag = "--set ";
      std::string cause = error.diagnostics().front().message;
      if (const std::size_t flag = cause.find(kFlag); flag != std::string::npos) cause.erase(flag, kFlag.size());
      throw Error("this case cannot run: " + cause, source.file, each.line);
    }
  }
}

Submission submissionOf(const Assignment& assignment, const AnswerText& answer, const AnswerCode& code,
                        const CaseDirective& chosen, const std::stop_token& stop) {
  Submission submission{sourceForCase(assignment, code.assignment, chosen), {assignment, answer}};
  Source& source = submission.source;
  JoinedText& joined = submission.lines;
  const std::string answerText = withoutAnyDirective(code.answer, assignment.language);
  for (const auto& [text, line] : code.libraries) joined.add(text, From::Answer, line);

  std::vector<AnswerCode::Line> launches;
  if (assignment.takesLaunch) {
    JoinedText both = joined;
    both.add(withSpacesForDirectives(source.text, assignment.language), From::Assignment);
    both.add(code.between, From::Nowhere);
    both.add(answerText + "\n", From::Answer);
    both.add(code.after, From::Nowhere);
    launches = launchesOf(assignment, answer, std::move(both), source);
  }

  const Directives& given = assignment.directives;
  int number = 0;
  for (const Span span : splitLines(source.text)) {
    const auto launch = std::ranges::find(given.launches, ++number, &LaunchDirective::line);
    const bool isReplaced =
        assignment.takesLaunch && launch != given.launches.end() && !assignment.keepsKernel(launch->kernel);
    // No case stays in the text, where an answer's host code could read the hidden ones.
    const bool isCase = std::ranges::count(given.grading.cases, number, &CaseDirective::line) > 0;
    joined.add(std::string(isReplaced || isCase ? "" : span.in(source.text)) + '\n', From::Assignment, number);
    if (isReplaced)
      for (const auto& [text, line] : std::exchange(launches, {})) joined.add(text, From::Answer, line);
  }
  for (const std::string& goal : chosen.goals)
    joined.add(fmt::format("{} expect {}", vocabularyOf(assignment.language).directive, goal), From::Assignment,
               chosen.line);
  source.assignmentLines = joined.lines();
  joined.add(code.between, From::Nowhere);
  joined.add(answerText, From::Answer);
  joined.add(code.after, From::Nowhere);
  source.text = joined.text();

  if (const Language language = languageOf(source.file, source.text); language != assignment.language)
    throw Error(fmt::format("the assignment is in {}, and this answer reads as {}",
                            vocabularyOf(assignment.language).name, vocabularyOf(language).name),
                answer.file);
  try {
    if (!assignment.isPython()) refuseNamesakes(assignment, submission, stop);
  } catch (const Error& error) {
    throw joined.placed(error);
  }
  return submission;
}

}  // namespace gridlens::grading
