#include "core/queries/explain/python_thread.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include <span>

#include "core/base/words.hpp"

namespace gridlens::explaining {
namespace {

using syntax::Node;
using syntax::Role;
using Syntax = syntax::Kind;
using Unknown = PythonTerms::Unknown;

constexpr int kMaxReadingDepth = 200;
constexpr std::int64_t kMaxWhilePasses = 1024;

/// The name among the targets of an assignment or a `for`, or null.
const Node* targetIn(const Node& statement, std::string_view name) {
  if (!statement.is(Syntax::Assignment) && !statement.is(Syntax::Loop, "for")) return nullptr;
  const std::size_t targets = statement.is(Syntax::Loop) ? 1 : statement.children.size() - 1;
  for (const Node* target : std::span(statement.children).first(targets))
    for (const Node* item : syntax::itemsOf(*target))
      if (item->is(Syntax::Name, name)) return item;
  return nullptr;
}

/// Whatever gives the name a value within `scope`.
std::vector<const Node*> bindingsIn(const Node& scope, std::string_view name) {
  std::vector<const Node*> found = scope.all();
  std::erase_if(found, [&](const Node* node) { return !targetIn(*node, name) && !node->is(Syntax::Parameter, name); });
  return found;
}

bool isComparison(const Node& node) { return node.is(Syntax::Binary) && isAmong(node.name, "< <= > >= == !="); }

/// The start, stop and step of `for … in range(…)`, null where they are left out.
std::array<const Node*, 3> rangeOf(const Node& loop) {
  const Node& call = *loop.part(Role::Condition);
  const Node* first = call.is(Syntax::Call) && call.name.ends_with("range") ? syntax::argumentOf(call, 0, {}) : nullptr;
  if (!first) throw Unknown();
  const Node* second = syntax::argumentOf(call, 1, {});
  return {second && first->value != 0 ? first : nullptr, second ? second : first, syntax::argumentOf(call, 2, "step")};
}

}  // namespace

std::optional<std::int64_t> integerArgument(const Launch& launch, std::string_view name) {
  const auto found = std::ranges::find(launch.arguments, name, &Argument::name);
  if (found == launch.arguments.end() || found->array || found->type.scalar == Scalar::Other ||
      found->type.isFloating() || found->bytes.size() != found->type.bytes)
    return std::nullopt;
  return visitScalar(found->type.scalar, [&]<class T>(T value) {
    std::memcpy(&value, found->bytes.data(), sizeof value);
    return static_cast<std::int64_t>(+value);
  });
}

bool isInKernel(const Node& node, const Launch& launch) {
  const Node* function = node.enclosing(Syntax::Function);
  return function && function->name == launch.kernel;
}

template <class Make>
PythonThread::Id PythonThread::once(const std::string& name, const Node* place, std::size_t axis, Make make) {
  const std::tuple key(name, place, axis);
  const auto known = m_known.find(key);
  return known != m_known.end() ? known->second : m_known.emplace(key, make()).first->second;
}

std::optional<PythonThread::Id> PythonThread::termOf(const Node& expression) try {
  m_depth = 0;
  return read(expression, 0);
} catch (const Unknown&) {
  return std::nullopt;
}

// Expressions

PythonThread::Id PythonThread::read(const Node& node, std::size_t axis) {
  if (++m_depth > kMaxReadingDepth) throw Unknown();
  std::optional<Id> term;
  if (node.value) {
    term = terms.given(*node.value, node.name);
  } else if (node.is(Syntax::Name)) {
    term = lookUp(node.name, node, axis);
  } else if (node.is(Syntax::Parentheses)) {
    term = terms.apply("", read(node[0], axis), 0, "($0)");
  } else if (node.is(Syntax::Prefix)) {
    const Id operand = read(node[0], axis);
    const bool negates = node.name == "not";
    term = terms.apply(negates ? "==" : node.name, terms.given(0), operand, negates ? "not $1" : node.name + "$1");
  } else if (node.is(Syntax::Binary)) {
    term = readBinary(node, axis);
  } else if (node.is(Syntax::Call)) {
    term = readCall(node, axis);
  } else if (node.is(Syntax::Subscript) && std::ranges::count(node[1].children, "None", &Node::name) != 0) {
    term = readTile(node, axis);
  } else {
    const std::string text = m_tree->spell(node);
    term = builtIn(text);
    if (!term) term = argument(text, node);  // a.shape[0]
  }
  if (!term) throw Unknown();
  --m_depth;
  return *term;
}

PythonThread::Id PythonThread::readBinary(const Node& node, std::size_t axis) {
  const Id left = read(node[0], axis);
  const Id right = read(node[1], axis);
  if (node.name == "+" && (left == m_arrayStart || right == m_arrayStart)) return left == m_arrayStart ? right : left;
  if (!isComparison(node) || !isComparison(node[0]))
    return terms.apply(node.name, left, right, "$0 " + node.name + " $1");
  // The second half of `0 < i < n`.
  return terms.apply("and", left, terms.apply(node.name, read(node[0][1], axis), right, node.name + " $1"), "$0 $1");
}

PythonThread::Id PythonThread::readCall(const Node& call, std::size_t axis) {
  const std::string& name = call.name;
  const std::string text = m_tree->spell(call);
  if (name == "to" && call[0].is(Syntax::Member)) return read(call[0][0], axis);
  const Node* first = syntax::argumentOf(call, 0, "axis");
  const Node* second = syntax::argumentOf(call, 1, {});
  if (!first || call.children.size() > 3) throw Unknown();

  if (second && isAmong(name, "min max minimum maximum cdiv")) {
    const Id left = read(*first, axis);
    return terms.apply(name == "cdiv" ? name : name.substr(0, 3), left, read(*second, axis),
                       m_tree->spell(call[0]) + "($0, $1)");
  }
  if (second && name == "arange") {
    const Id start = read(*first, axis);
    const Id count = terms.combine(read(*second, axis), "-", start);
    // Tiles of one shape line up, wherever they are written.
    const Id place = once(text, nullptr, axis, [&] { return terms.choice(count); });
    return terms.named(text, first->value == 0 ? place : terms.combine(start, "+", place));
  }
  if (isAmong(name, "int int32 int64 constexpr"))
    return terms.apply("", read(*first, axis), 0, m_tree->spell(call[0]) + "($0)");
  if (isAmong(name, "grid gridsize") && first->value == 1) return terms.named(text, position(name, 0));
  if (isAmong(name, "program_id num_programs") && first->value.value_or(3) < 3) {
    const Dim3 numbers = name == "program_id" ? m_launch->grid.indexOf(m_thread.block) : m_launch->grid;
    return terms.given(static_cast<std::int64_t>(numbers[static_cast<int>(*first->value)]), text);
  }
  const auto length = integerArgument(*m_launch, m_tree->spell(*first) + ".shape[0]");
  if (name != "len" || !length || !isInKernel(call, *m_launch)) throw Unknown();
  return terms.given(*length, text);
}

PythonThread::Id PythonThread::readTile(const Node& subscript, std::size_t axis) {
  const std::vector<const Node*>& axes = subscript[1].children;
  const auto kept =
      std::ranges::find_if(std::views::reverse(axes), [](const Node* each) { return each->name == "slice"; });
  const Id tile = read(subscript[0], axis + (kept - axes.rbegin()));
  if (subscript[0].is(Syntax::Binary)) return terms.apply("", tile, 0, "($0)");
  return terms.renamed(m_tree->spell(subscript), tile);
}

/// cuda.grid or cuda.gridsize along one axis.
PythonThread::Id PythonThread::position(const std::string& function, std::size_t axis) {
  if (axis > 2) throw Unknown();
  const auto of = [&](std::string_view tuple) { return *builtIn(fmt::format("cuda.{}.{}", tuple, "xyz"[axis])); };
  const Id blocks = terms.combine(of(function == "grid" ? "blockIdx" : "gridDim"), "*", of("blockDim"));
  return function == "grid" ? terms.combine(blocks, "+", of("threadIdx")) : blocks;
}

std::optional<PythonThread::Id> PythonThread::builtIn(const std::string& name) {
  for (const auto& [tuple, numbers] : {std::pair("threadIdx", m_launch->block.indexOf(m_thread.thread)),
                                       {"blockIdx", m_launch->grid.indexOf(m_thread.block)},
                                       {"blockDim", m_launch->block},
                                       {"gridDim", m_launch->grid}})
    for (int axis = 0; axis < 3; ++axis)
      if (('.' + name).ends_with(fmt::format(".{}.{}", tuple, "xyz"[axis])))
        return terms.given(static_cast<std::int64_t>(numbers[axis]), name);
  return std::nullopt;
}

std::optional<PythonThread::Id> PythonThread::argument(const std::string& name, const Node& use) {
  if (!isInKernel(use, *m_launch)) return std::nullopt;
  if (const auto value = integerArgument(*m_launch, name)) return terms.given(*value, name);
  if (m_launch->constants.contains(name)) return terms.given(m_launch->constants.at(name), name);
  const auto pointer = std::ranges::find(m_launch->arguments, name, &Argument::name);
  if (m_launch->traits().hasThreads || pointer == m_launch->arguments.end() || !pointer->array) return std::nullopt;
  pointee = pointer->array;
  const Id offset = terms.given(pointer->byteOffset / std::max<std::int64_t>(pointer->type.bytes, 1), name);
  if (pointer->byteOffset == 0) m_arrayStart = offset;
  return offset;
}

// Names

/// Goes back from the use, through the blocks that hold it.
PythonThread::Id PythonThread::lookUp(const std::string& name, const Node& use, std::size_t axis) {
  for (const Node* node = &use; node->parent; node = node->parent) {
    const Node& parent = *node->parent;
    if (parent.is(Syntax::Function)) {
      const auto given = argument(name, *node);
      return given ? *given : lookUpOutside(name, parent, axis);
    }
    if (parent.is(Syntax::Block) || parent.is(Syntax::Namespace)) {
      for (auto before = std::ranges::find(parent.children, node); before != parent.children.begin();) {
        const Node& statement = **--before;
        if (statement.is(Syntax::Assignment) && targetIn(statement, name)) return assigned(name, statement, axis);
        if (!statement.isDeclaration() && !bindingsIn(statement, name).empty()) throw Unknown();
      }
    } else if (parent.is(Syntax::Loop, "for") && node->role == Role::Body && targetIn(parent, name)) {
      return loopVariable(name, parent);
    } else if (parent.is(Syntax::Loop) && (node->role != Role::Condition || parent.name == "while") &&
               !bindingsIn(parent, name).empty()) {
      return carried(name, parent, axis);
    }
  }
  throw Unknown();
}

/// A constant such as TILE = 16. With a second assignment, there is no telling which one the compiler saw.
PythonThread::Id PythonThread::lookUpOutside(const std::string& name, const Node& function, std::size_t axis) {
  std::vector<const Node*> bindings = bindingsIn(m_tree->root(), name);
  std::erase_if(bindings, [&](const Node* binding) {
    const Node* scope = binding->enclosing(Syntax::Function);
    return scope && !scope->holds(function);
  });
  if (bindings.size() != 1 || !bindings[0]->is(Syntax::Assignment, "=") || function.holds(*bindings[0]))
    throw Unknown();
  return assigned(name, *bindings[0], axis);
}

PythonThread::Id PythonThread::assigned(const std::string& name, const Node& assignment, std::size_t axis) {
  const Node& target = *targetIn(assignment, name);
  const Node& value = *assignment.children.back();
  return once(name, &assignment, axis, [&] {
    if (assignment.name != "=") {
      const Id before = read(target, axis);
      const Id change = read(value, axis);
      const std::string sign = assignment.name.substr(0, assignment.name.size() - 1);
      return terms.named(name, before == m_arrayStart && sign == "+" ? change : terms.combine(before, sign, change));
    }
    if (target.parent == &assignment) return terms.named(name, read(value, axis));
    const std::size_t place = std::ranges::find(target.parent->children, &target) - target.parent->children.begin();
    if (value.is(Syntax::List) && value.children.size() == target.parent->children.size())
      return terms.named(name, read(value[place], axis));
    if (value.is(Syntax::Call) && isAmong(value.name, "grid gridsize"))
      return terms.named(name, position(value.name, place));
    const auto size = argument(fmt::format("{}[{}]", m_tree->spell(value), place), value);  // h, w = a.shape
    if (!size) throw Unknown();
    return terms.named(name, *size);
  });
}

/// A variable that each pass of a loop adds to or takes from.
PythonThread::Id PythonThread::carried(const std::string& name, const Node& loop, std::size_t axis) {
  const std::vector<const Node*> steps = bindingsIn(loop, name);
  const Node& step = *steps.front();
  if (steps.size() > 1 || !isAmong(step.name, "+= -=") || step.parent != loop.part(Role::Body)) throw Unknown();
  return once(name, &loop, axis, [&] {
    const Id start = terms.resolved(lookUp(name, loop, axis));
    const Id pass = passOf(loop);
    const Id change = terms.combine(pass, "*", read(step[1], axis));
    return terms.named(name, start == m_arrayStart && step.name == "+="
                                 ? change
                                 : terms.combine(start, step.name.substr(0, 1), change));
  });
}

PythonThread::Id PythonThread::loopVariable(const std::string& name, const Node& loop) {
  if (!loop[0].is(Syntax::Name)) throw Unknown();
  const auto [start, stop, step] = rangeOf(loop);
  Id value = passOf(loop);
  if (step) value = terms.combine(value, "*", read(*step, 0));
  return terms.named(name, start ? terms.combine(read(*start, 0), "+", value) : value);
}

PythonThread::Id PythonThread::passOf(const Node& loop) {
  return once({}, &loop, 0, [&] {
    if (loop.name == "while") return terms.choice(terms.given(kMaxWhilePasses));
    const auto [start, stop, step] = rangeOf(loop);
    Id passes = read(*stop, 0);
    if (start) passes = terms.combine(passes, "-", read(*start, 0));
    return terms.choice(step ? terms.combine(passes, "cdiv", read(*step, 0)) : passes);
  });
}

}  // namespace gridlens::explaining
