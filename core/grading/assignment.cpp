#include "core/grading/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/compiler/python_tree.hpp"
#include "core/directives/language.hpp"
#include "core/grading/exercise.hpp"
#include "core/grading/hidden_lines.hpp"
#include "core/languages/cuda/mangled_name.hpp"

namespace gridlens::grading {
namespace {

using syntax::Node;

void readCases(Assignment& assignment) {
  assignment.cases = assignment.directives.grading.cases;
  NameSet names;
  for (CaseDirective& each : assignment.cases) {
    const auto refuse = [&](const std::string& why) { throw Error(why, assignment.source.file, each.line); };
    each.isHidden = assignment.isHidden(each.span.begin);
    if (!names.insert(each.name).second) refuse(fmt::format("two cases are named \"{}\"", each.name));
    if (!each.arguments.empty() && !assignment.hasHostCode) refuse("arguments are for host code, and none runs here");
  }
  if (assignment.cases.empty()) assignment.cases.emplace_back().name = "as written";
}

}  // namespace

bool Assignment::isHidden(std::size_t offset) const {
  return std::ranges::any_of(hidden, [&](Span lines) { return lines.begin <= offset && offset < lines.end; });
}

std::string plainNameOf(std::string_view kernel) {
  const std::string name = cuda::withoutTemplateArguments(std::string(kernel));
  return std::string(trimmed(std::string_view(name).substr(name.rfind(':') + 1)));
}

std::string withSpacesForDirectives(std::string_view text, Language language) {
  TextEdits edits;
  for (const DirectiveLine& line : directiveLinesOf(text, language)) edits.push_back(blanking(text, line.span));
  return applyEdits(text, std::move(edits));
}

Assignment readAssignment(Source source, const std::stop_token& stop) {
  source.text = withPlainLineEnds(source.text);
  Assignment assignment{.source = source, .language = languageOf(source.file, source.text)};
  if (!traitsOf(assignment.language).isCpp && !assignment.isPython())
    throw Error(fmt::format("an assignment is written in CUDA C++, Numba or Triton, and this is {}",
                            vocabularyOf(assignment.language).name),
                source.file);
  assignment.directives = parseDirectives(source.text, source.file);
  assignment.hidden = hiddenLinesOf(source.text, assignment.directives.grading, source.file);
  const std::string code = withSpacesForDirectives(source.text, assignment.language);
  assignment.tree = assignment.isPython()
                        ? syntax::parsePython(source.file, code, stop)
                        : syntax::parse({source.file, code, source.includeFolders, source.defines}, stop);
  assignment.hasHostCode =
      assignment.language == Language::Numba ||
      (assignment.directives.empty() &&
       (assignment.isPython() || std::ranges::count(assignment.tree->functions(), "main", &Node::name) > 0));
  if (!assignment.hasHostCode && assignment.directives.launches.empty())
    throw Error("an assignment needs directives that launch its kernel, or a main that does", source.file);
  readCases(assignment);
  readExercise(assignment);
  return assignment;
}

}  // namespace gridlens::grading
