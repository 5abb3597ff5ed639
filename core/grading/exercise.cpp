#include "core/grading/exercise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/base/words.hpp"
#include "core/directives/experiment.hpp"
#include "core/grading/answer_code.hpp"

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

bool hasHiddenPart(const Assignment& assignment, const Node& function) {
  const Span reach = reachOf(*assignment.tree, function);
  return std::ranges::any_of(assignment.hidden,
                             [&](Span lines) { return reach.begin < lines.begin && lines.begin < reach.end; });
}

int lineOf(const Assignment& assignment, std::string_view function) {
  const std::vector<const Node*> functions = freeFunctionsOf(*assignment.tree);
  return (*std::ranges::find(functions, function, &Node::name))->line;
}

bool asksForCode(std::string_view function) {
  std::string lower(function);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto says = [&](const char* words) { return lower.find(words) != std::string::npos; };
  return function.find("TODO") != std::string_view::npos || says("code here");
}

bool isEmpty(const syntax::Tree& tree, const Node& function) {
  const Node* body = function.part(syntax::Role::Body);
  if (body == nullptr) return std::ranges::count(tree.functions(), function.name, &Node::name) == 0;
  const auto doesNothing = [&](const Node* statement) {
    return statement->is(Kind::Literal) || statement->is(Kind::OtherStatement, "pass") ||
           statement->is(Kind::OtherStatement, "raise");
  };
  return tree.isPython ? std::ranges::all_of(body->children, doesNothing) : tokenizeCpp(tree.textOf(*body)).size() == 2;
}

/// The kernels that lead to a buffer which an expectation names in `final`, and are given none that it judges.
NameSet referenceKernelsOf(const Directives& directives) {
  NameSet needed;
  NameSet judged;
  for (const ExpectDirective& expectation : directives.expectations) {
    for (std::string& buffer : finalBuffersOf(expectation.value)) needed.insert(std::move(buffer));
    judged.insert(expectation.name);
  }
  NameSet references;
  for (const LaunchDirective& launch : std::views::reverse(directives.launches)) {
    NameSet given;
    addNames(launch.textOf(launch.argumentSpan), given);
    std::erase_if(given, [&](const std::string& name) {
      const auto buffer = std::ranges::find(directives.buffers, name, &BufferDirective::name);
      return buffer == directives.buffers.end() || buffer->role == Role::In;
    });
    std::erase_if(judged, [&](const std::string& name) { return needed.contains(name); });
    if (!overlap(given, needed) || overlap(given, judged)) continue;
    references.insert(plainNameOf(launch.kernel));
    needed.merge(given);
  }
  return references;
}

/// The functions that are left to write. If all are written, as in a kernel to mend, the kernels.
NameSet exerciseByDefault(const Assignment& assignment) {
  const syntax::Tree& tree = *assignment.tree;
  const NameSet references = referenceKernelsOf(assignment.directives);
  NameSet launched;
  for (const std::string& kernel : assignment.directives.kernels()) launched.insert(plainNameOf(kernel));
  NameSet unfinished;
  NameSet kernels;
  bool areAllGaps = true;  // A hidden body may also be a reference that students are not to see.
  for (const Node* function : freeFunctionsOf(tree)) {
    const bool isOfDevice = isCompiledForDevice(tree, *function);
    const bool isIdle = !isOfDevice || (function->isKernel() && !launched.contains(function->name));
    const bool isReference = references.contains(function->name) && !isEmpty(tree, *function);
    if (assignment.isHidden(function->span.begin) || isReference || (!assignment.hasHostCode && isIdle)) continue;
    const bool isGap = isEmpty(tree, *function) || asksForCode(reachOf(tree, *function).in(tree.files[0].text));
    if (isGap || hasHiddenPart(assignment, *function)) {
      unfinished.insert(function->name);
      areAllGaps &= isGap;
    }
    if (assignment.isPython() ? isOfDevice : function->isKernel()) kernels.insert(function->name);
  }
  NameSet& chosen = unfinished.empty() ? kernels : unfinished;
  // Nothing tells which functions host code uses for its check.
  const bool isClear = (chosen.size() < 2 || (areAllGaps && !unfinished.empty())) && !chosen.contains("main");
  if (!assignment.hasHostCode || isClear) return std::move(chosen);
  throw Error(fmt::format("it is not clear what students write, since these could be it: {}. Name it in a line such as "
                          "'{} exercise NAME'",
                          joined({chosen.begin(), chosen.end()}), vocabularyOf(assignment.language).directive),
              assignment.source.file, lineOf(assignment, *chosen.begin()));
}

}  // namespace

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
  if (!assignment.functions.contains("main")) return;
  throw Error("main checks the answer, so it cannot be the exercise; move the part that students write into a function",
              file, lineOf(assignment, "main"));
}

bool Assignment::hasSolution() const {
  return !takesLaunch && std::ranges::all_of(exerciseNodes(), [&](const Node* function) {
    return function->part(syntax::Role::Body) == nullptr || hasHiddenPart(*this, *function);
  }) && std::ranges::any_of(exerciseNodes(), [&](const Node* function) { return hasHiddenPart(*this, *function); });
}

bool Assignment::givesHostCode() const {
  return !std::ranges::all_of(exerciseNodes(),
                              [&](const Node* function) { return isCompiledForDevice(*tree, *function); });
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

}  // namespace gridlens::grading
