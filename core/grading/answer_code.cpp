#include "core/grading/answer_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/base/words.hpp"

namespace gridlens::grading {

bool overlap(const NameSet& some, const NameSet& others) {
  return std::ranges::any_of(some, [&](const std::string& name) { return others.contains(name); });
}

void addNames(std::string_view code, NameSet& names) {
  for (const CppToken& token : tokenizeCpp(code)) {
    if (token.kind == CppToken::Kind::Identifier) names.emplace(token.text);
    if (token.kind == CppToken::Kind::Preprocessor) addNames(token.text.substr(1), names);
  }
}

NameSet namesInKeptDirectives(const Assignment& assignment) {
  NameSet names;
  const auto add = [&](const DirectiveLine& line) { addNames(line.text.substr(line.text.find('@') + 1), names); };
  const Directives& all = assignment.directives;
  for (const BufferDirective& buffer : all.buffers) add(buffer);
  for (const ExpectDirective& expectation : all.expectations) add(expectation);
  for (const LaunchDirective& launch : all.launches)
    if (!assignment.takesLaunch || assignment.keepsKernel(launch.kernel)) add(launch);
  for (const CaseDirective& each : assignment.cases)
    for (const auto& [name, value] : each.constants) addNames(fmt::format("{} {}", name, value), names);
  for (const ConstantDirective& constant : std::views::reverse(all.constants))
    if (names.contains(constant.name)) add(constant);
  return names;
}

void requireExercise(const Assignment& assignment, const AnswerText& answer, const NameSet& uses,
                     const NameSet& defined, const NameSet& kernels) {
  for (const std::string& name : assignment.functions) {
    if (defined.contains(name) || !uses.contains(name)) continue;
    const std::string others = kernels.empty() ? "" : "; it has " + joined({kernels.begin(), kernels.end()});
    throw Error(fmt::format("the answer does not define '{}'{}", name, others), answer.file);
  }
}

std::string emptyAnswerTo(const Assignment& assignment) {
  const std::string& text = assignment.source.text;
  TextEdits edits;
  for (const syntax::Node* function : assignment.exerciseNodes()) {
    const auto isDefinition = [&](const syntax::Node* other) { return other->name == function->name; };
    const std::size_t semicolon = text.find(';', function->span.end);
    if (const syntax::Node* body = function->part(syntax::Role::Body)) {
      edits.push_back(blanking(text, body->span));
      edits.back().replacement.insert(0, assignment.isPython() ? "pass" : "{}");
    } else if (std::ranges::none_of(assignment.tree->functions(), isDefinition) && semicolon != std::string::npos) {
      edits.push_back({{semicolon, semicolon + 1}, "{}"});
    }
  }
  return applyEdits(text, std::move(edits));
}

}  // namespace gridlens::grading
