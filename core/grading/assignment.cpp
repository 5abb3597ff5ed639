#include "core/grading/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/compiler/python_tree.hpp"
#include "core/directives/experiment.hpp"
#include "core/directives/language.hpp"
#include "core/grading/hidden_lines.hpp"
#include "core/languages/cuda/mangled_name.hpp"

namespace gridlens::grading {
namespace {

using syntax::Kind;
using syntax::Node;

/// Those of the file itself that stand in no class and no other function.
std::vector<const Node*> freeFunctionsOf(const syntax::Tree& tree) {
  std::vector<const Node*> functions = tree.root().all(Kind::Function);
  std::erase_if(functions, [](const Node* each) { return each->file != 0 || !each->parent->is(Kind::Namespace); });
  return functions;
}

bool isCompiledForDevice(const syntax::Tree& tree, const Node& function) {
  return function.has(syntax::kGlobal | syntax::kDevice) ||
         std::ranges::any_of(function.children, [&](const Node* part) {
           return part->role == syntax::Role::Decorator && tree.textOf(*part).find("jit") != std::string_view::npos;
         });
}

/// A Python function's span leaves out the comments at its end.
Span reachOf(const syntax::Tree& tree, const Node& function) {
  if (!tree.isPython) return function.span;
  const std::string_view text = tree.files[0].text;
  std::size_t end = text.find('\n', function.span.end);
  while (end < text.size() - 1 && std::string_view(" \t\n").find(text[end + 1]) != std::string_view::npos)
    end = text.find('\n', end + 1);
  return {function.span.begin, std::min(end, text.size())};
}

bool asksForCode(std::string_view function) {
  std::string lower(function);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return function.find("TODO") != std::string_view::npos || lower.find("your code") != std::string::npos;
}

bool hasHiddenPart(const Assignment& assignment, const Node& function) {
  const Span reach = reachOf(*assignment.tree, function);
  return std::ranges::any_of(assignment.hidden,
                             [&](Span lines) { return reach.begin < lines.begin && lines.begin < reach.end; });
}

bool isUnfinished(const Assignment& assignment, const Node& function) {
  const syntax::Tree& tree = *assignment.tree;
  const Node* body = function.part(syntax::Role::Body);
  if (body == nullptr)
    return std::ranges::none_of(tree.functions(), [&](const Node* other) { return other->name == function.name; });
  const auto doesNothing = [&](const Node* statement) {
    return statement->is(Kind::Literal) || statement->is(Kind::OtherStatement, "pass") ||
           statement->is(Kind::OtherStatement, "raise");
  };
  const bool isEmpty =
      tree.isPython ? std::ranges::all_of(body->children, doesNothing) : tokenizeCpp(tree.textOf(*body)).size() == 2;
  return isEmpty || hasHiddenPart(assignment, function) || asksForCode(reachOf(tree, function).in(tree.files[0].text));
}

/// The kernels that are given a buffer which an expectation names in `final`.
NameSet referenceKernelsOf(const Directives& directives) {
  NameSet references;
  for (const ExpectDirective& expectation : directives.expectations)
    for (const std::string& buffer : finalBuffersOf(expectation.value))
      for (const LaunchDirective& launch : directives.launches)
        if (std::ranges::count(launch.arguments, buffer, &Expr::name) > 0)
          references.insert(plainNameOf(launch.kernel));
  return references;
}

/// The functions that are left to write. If all are written, as in a kernel to mend, the kernels but the references.
NameSet exerciseByDefault(const Assignment& assignment) {
  NameSet launched;
  for (const std::string& kernel : assignment.directives.kernels()) launched.insert(plainNameOf(kernel));
  NameSet unfinished;
  NameSet kernels;
  for (const Node* function : freeFunctionsOf(*assignment.tree)) {
    const bool isOfDevice = isCompiledForDevice(*assignment.tree, *function);
    const bool isIdle = !isOfDevice || (function->isKernel() && !launched.contains(function->name));
    if (assignment.isHidden(function->span.begin) || (!assignment.hasHostCode && isIdle)) continue;
    if (isUnfinished(assignment, *function)) unfinished.insert(function->name);
    if (assignment.isPython() ? isOfDevice : function->isKernel()) kernels.insert(function->name);
  }
  if (!unfinished.empty()) return unfinished;
  NameSet others = kernels;
  for (const std::string& reference : referenceKernelsOf(assignment.directives)) others.erase(reference);
  return others.empty() ? kernels : others;
}

void readExercise(Assignment& assignment) {
  const std::string& file = assignment.source.file;
  const std::vector<const Node*> functions = freeFunctionsOf(*assignment.tree);
  for (const ExerciseDirective& exercise : assignment.directives.grading.exercises) {
    for (const std::string& name : exercise.names) {
      if (std::ranges::count(functions, name, &Node::name) > 0)
        assignment.functions.insert(name);
      else if (name != "launch")
        throw Error(fmt::format("this file has no function '{}' to be the exercise", name), file, exercise.line);
      else if (assignment.hasHostCode || assignment.isPython())
        throw Error(
            "'exercise launch' takes an answer's //@ launch lines; with host code, put the launch in a function of its "
            "own, and name that",
            file, exercise.line);
      else
        assignment.takesLaunch = true;
    }
  }
  if (assignment.functions.empty()) assignment.functions = exerciseByDefault(assignment);
  if (assignment.functions.empty())
    throw Error("there is no kernel for an answer to give; write one, and leave its body empty", file);
  if (assignment.functions.contains("main"))
    throw Error(
        "main checks the answer, so it cannot be the exercise; move the part that students write into a function", file,
        (*std::ranges::find(functions, "main", &Node::name))->line);
}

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

bool Assignment::hasSolution() const {
  return !takesLaunch && std::ranges::all_of(exerciseNodes(), [&](const Node* function) {
    return function->part(syntax::Role::Body) == nullptr || hasHiddenPart(*this, *function);
  }) && std::ranges::any_of(exerciseNodes(), [&](const Node* function) { return hasHiddenPart(*this, *function); });
}

std::vector<const Node*> Assignment::exerciseNodes() const {
  std::vector<const Node*> nodes = freeFunctionsOf(*tree);
  std::erase_if(nodes, [&](const Node* each) { return !functions.contains(each->name); });
  return nodes;
}

bool Assignment::keepsKernel(std::string_view launched) const {
  const std::string name = plainNameOf(launched);
  const auto isKernel = [&](const Node* each) {
    return isPython() ? isCompiledForDevice(*tree, *each) : each->isKernel();
  };
  // Where the exercise is no kernel, the assignment's kernels run the answer's code, or are launched by it.
  return !functions.contains(name) && std::ranges::any_of(exerciseNodes(), isKernel) &&
         std::ranges::count(tree->functions(), name, &Node::name) > 0;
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
