#include "core/languages/cuda/value_taps/expression_wrapper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/words.hpp"

namespace gridlens::cuda {
namespace {

using syntax::Kind;
using syntax::Node;
using syntax::Role;
using Base = syntax::Type::Base;

/// Calls that show their arguments' values instead of their result.
constexpr std::string_view kArithmetic =
    "min max abs umin umax llabs clamp floor floorf ceil ceilf round roundf __mul24 __umul24";

bool isSum(const Node& node) { return node.is(Kind::Binary, "+") || node.is(Kind::Binary, "-"); }

/// In a template, a sum has no type of its own.
bool isPointer(const Node& expression) {
  const Node& node = expression.unwrapped();
  if (node.type.base != Base::Unknown || !isSum(node)) return node.type.isIndirect();
  return isPointer(node[0]) != isPointer(node[1]);
}

/// Real numbers are data, and objects have no value to show.
bool mayBeIndex(const syntax::Type& type) {
  return type.isIndirect() || (type.base != Base::Real && type.base != Base::Record && type.base != Base::Void);
}

/// Whether it is no lvalue, whatever its type turns out to be.
bool isComputed(const Node& expression) {
  const Node& node = expression.unwrapped();
  return (node.is(Kind::Binary) && node.name != ",") || (node.is(Kind::Cast) && !node.type.isReference);
}

/// Not so a list, a pack's expansion, or the name of a function that may have overloads.
bool canBeArgument(const Node& node) {
  const bool namesFunction = node.is(Kind::Name) && node.declaration && node.declaration->is(Kind::Function);
  return node.isWritten && !namesFunction && !node.is(Kind::List) && !node.is(Kind::Lambda) && !node.is(Kind::Unknown);
}

/// Not so a macro that kept its name.
bool showsOperands(const Node& node) { return std::ranges::all_of(node.children, &Node::isWritten); }

void addText(std::vector<ValueTap::Part>& parts, std::string_view text) {
  if (parts.empty() || !std::holds_alternative<std::string>(parts.back())) parts.emplace_back(std::string());
  std::get<std::string>(parts.back()) += text;
}

/// A tap yields a copy, so only what is certainly used as a value is wrapped in one.
class ExpressionWrapper {
 public:
  ExpressionWrapper(const syntax::Tree& tree, const std::vector<const Node*>& functions, std::size_t file,
                    std::vector<ValueTap>& taps)
      : m_tree(tree), m_functions(functions), m_file(file), m_taps(taps) {}

  TextEdits edits() {
    for (const Node* function : m_functions)
      if (function->file == m_file) search(*function->part(Role::Body));
    TextEdits edits;
    for (const auto& [offset, text] : m_insertions) edits.push_back({{offset, offset}, text});
    return edits;
  }

 private:
  /// Taps what lies within a statement or an expression. Returns the tap that its address was made from, if any.
  std::optional<std::size_t> search(const Node& node) {
    if (node.is(Kind::Variable)) {
      declare(node);
    } else if (node.isDeclaration()) {
      return {};
    } else if (node.is(Kind::Jump, "return") && !node.children.empty()) {
      giveResult(node);
    } else if (node.isExpression() && showsOperands(node)) {
      return searchExpression(node);
    } else {
      for (const Node* child : node.children) {
        if (isGuard(*child)) {
          guard(*child);
        } else {
          search(*child);
        }
      }
    }
    return {};
  }

  std::optional<std::size_t> searchExpression(const Node& node) {
    if (node.is(Kind::Call) || (node.is(Kind::Subscript) && node[0].type.base == Base::Record && !isPointer(node[0]))) {
      call(node);
      return {};
    }
    if (node.is(Kind::Subscript)) return element(node);
    if (node.is(Kind::Prefix, "*") || usesArrow(node) || (node.is(Kind::Cast) && node.type.pointers > 0))
      return pointer(node[0]);
    if (isSum(node) && isPointer(node)) return formula(node);
    if (node.children.size() == 1 &&
        (node.is(Kind::Parentheses) || node.is(Kind::Member) || node.is(Kind::Prefix, "&")))
      return search(node[0]);

    const bool isStep = isAmong(node.name, "++ -- += -=");
    const bool changes = !node.is(Kind::Unknown) && (isStep || node.name == "=");
    const std::string variable = changes ? variableOf(node[0]) : "";
    if (variable.empty()) {
      for (const Node* child : node.children) search(*child);
    } else if (isStep) {
      step(node, variable);
    } else {
      define(node[1], variable, node[0].type);
    }
    return {};
  }

  std::optional<std::size_t> element(const Node& subscript) {
    const auto base = pointer(subscript[0]);
    const auto index = formula(subscript[1]);
    if (index) m_taps[*index].base = base;
    return index;
  }

  std::optional<std::size_t> pointer(const Node& expression) {
    const Node& node = expression.unwrapped();
    // Through a tap, a literal zero is no longer a null pointer.
    if (node.is(Kind::Literal)) return {};
    return isSum(node) || node.is(Kind::Conditional) ? formula(expression)
                                                     : operand(node.isWritten ? node : expression);
  }

  void call(const Node& node) {
    search(node[0]);
    const Node* function = calleeOf(node);
    const std::vector<const Node*> parameters =
        function ? function->childrenOf(Kind::Parameter) : std::vector<const Node*>();
    for (std::size_t at = 1; at < node.children.size(); ++at) {
      const Node* parameter = at <= parameters.size() ? parameters[at - 1] : nullptr;
      if (parameter && !parameter->has(syntax::kPack) && (!parameter->type.isReference || isComputed(node[at]))) {
        define(node[at], keyOf(*parameter), parameter->type);
      } else if (isSum(node[at]) && node[at][0].type.base == Base::Unknown) {
        formula(node[at]);  // atomicAdd(bins + k, 1), where `bins` is an `auto` in a template.
      } else {
        search(node[at]);
      }
    }
  }

  void declare(const Node& variable) {
    const Node* value = variable.part(Role::Initializer);
    if (!value || variable.has(syntax::kStatic | syntax::kConstexpr | syntax::kShared)) return;
    if (variable.type.isReference || (!variable.type.shape.empty() && variable.type.pointers == 0)) {
      search(*value);
    } else {
      define(*value, keyOf(variable), variable.type);
    }
  }

  void giveResult(const Node& jump) {
    const Node* function = &jump;
    while (!function->is(Kind::Function) && !function->is(Kind::Lambda)) function = function->parent;
    // decltype(auto) and `typename T::reference` may turn out to be references.
    const syntax::Type& type = function->type;
    const bool returnsCopy = function->is(Kind::Function) && !type.isReference &&
                             (type.base != Base::Unknown || type.spelling.find_first_of("(:") == std::string::npos);
    if (returnsCopy || isComputed(jump[0])) {
      define(jump[0], keyOf(*function), function->is(Kind::Lambda) ? jump[0].type : type);
    } else {
      search(jump[0]);
    }
  }

  /// Taps the expression as the new value of a variable, a parameter or a function's result.
  void define(const Node& value, const std::string& variable, const syntax::Type& type) {
    if (value.is(Kind::List) && value.children.size() == 1 && type.isInteger()) {
      // Braces take only a constant of another type, which a tap's value is not.
      formula(value[0], variable, value[0].isConverted ? type.spelling : "");
    } else if (value.is(Kind::List) && value.children.size() == 1 && type.pointers == 1 && type.shape.empty()) {
      define(value[0], variable, type);
    } else if (mayBeIndex(type) && (type.isInteger() || !value.unwrapped().is(Kind::Literal))) {
      formula(value, variable);
    } else {
      search(value);
    }
  }

  void step(const Node& node, const std::string& variable) {
    ValueTap tap{.kind = ValueTap::Kind::Step,
                 .variable = variable,
                 .direction = node.name.starts_with('-') ? -1 : 1,
                 .yieldsOldValue = node.is(Kind::Postfix)};
    if (node.is(Kind::Assignment)) {
      const auto amount = formula(node[1]);
      if (!amount) return;
      tap.parts = {*amount};
    }
    wrap(node, std::move(tap));
  }

  // Conditions

  static bool isGuard(const Node& node) {
    if (node.role != Role::Condition || node.parent->is(Kind::Switch)) return false;
    // In `if (int k = f())`, the condition has no text of its own.
    const Node* declared = node.declaration;
    return canBeArgument(node) && (!node.is(Kind::Name) || !declared || declared->parent != node.parent);
  }

  void guard(const Node& condition) {
    const Node* body = condition.parent->part(Role::Body);
    const bool leaves = condition.parent->is(Kind::If) && body && !body->all(Kind::Jump).empty();
    ValueTap tap{.kind = ValueTap::Kind::Guard,
                 .skipsWhenFalse = condition.parent->name != "do" && mayTouchMemory(body),
                 .skipsWhenTrue = leaves || mayTouchMemory(condition.parent->part(Role::Else))};
    addTests(condition.unwrapped(), tap.parts);
    wrap(condition, std::move(tap), "bool");
  }

  void addTests(const Node& node, std::vector<ValueTap::Part>& parts) {
    if (node.is(Kind::Binary) && isAmong(node.name, "&& ||") && showsOperands(node)) {
      for (const Node* child : node.children) addTests(*child, parts);
    } else if (const auto test = formula(node, {}, "bool")) {
      parts.emplace_back(*test);
    }
  }

  bool mayTouchMemory(const Node* statement) const {
    return statement && std::ranges::any_of(statement->all(), [&](const Node* node) {
             if (node->is(Kind::Call)) return calleeOf(*node) || node->name.starts_with("atomic");
             const Node* set = node->is(Kind::Assignment) ? (*node)[0].declaration : nullptr;
             return node->is(Kind::Subscript) || node->is(Kind::Prefix, "*") || usesArrow(*node) ||
                    (set && set->has(syntax::kShared | syntax::kDevice));
           });
  }

  // Formulas

  std::optional<std::size_t> formula(const Node& node, std::string variable = {}, std::string_view castTo = {}) {
    if (!canBeArgument(node)) {
      search(node);
      return {};
    }
    ValueTap tap{.kind = ValueTap::Kind::Formula, .variable = std::move(variable)};
    addParts(withoutParentheses(node), tap.parts);
    return wrap(node, std::move(tap), castTo);
  }

  void addParts(const Node& node, std::vector<ValueTap::Part>& parts) {
    if (node.is(Kind::Literal) && (m_tree.textOf(node) == node.name || m_tree.textOf(node) == "NULL")) {
      addText(parts, m_tree.textOf(node));
    } else if (!showsOperands(node) || !addOperation(node, parts)) {
      if (const auto tap = operand(node)) {
        parts.emplace_back(*tap);
      } else {
        addText(parts, m_tree.spell(node));
      }
    }
  }

  /// False for what shows as one value.
  bool addOperation(const Node& node, std::vector<ValueTap::Part>& parts) {
    const auto add = [&](std::string_view before, const Node& inner, std::string_view after = {}) {
      if (!before.empty()) addText(parts, before);
      addParts(inner, parts);
      if (!after.empty()) addText(parts, after);
    };
    if (isSum(node) && isPointer(node)) {
      // The pointer comes first, as one operand: `i + (a + n)` reads `a + n + i`.
      const bool isReversed = isPointer(node[1]);
      const Node& start = node[isReversed ? 1 : 0];
      add("", isSum(start.unwrapped()) ? withoutParentheses(start) : start, ' ' + node.name + ' ');
      add("", node[isReversed ? 0 : 1]);
    } else if (node.is(Kind::Binary) && isAmong(node.name, "+ - * / % & | ^ << >> < > <= >= == != && ||")) {
      add("", node[0], ' ' + node.name + ' ');
      add("", node[1]);
    } else if (node.is(Kind::Prefix) && isAmong(node.name, "- + ! ~")) {
      const bool doubles = node[0].is(Kind::Prefix, node.name) && node.name != "!";  // `- -n` is no `--n`.
      add(doubles ? node.name + '(' : node.name, node[0], doubles ? ")" : "");
    } else if (node.is(Kind::Conditional)) {
      add("", node[0], " ? ");
      add("", node[1], " : ");
      add("", node[2]);
    } else if (node.is(Kind::Parentheses)) {
      // A macro's `(row) * (width)` reads better without them.
      const Kind inner = node[0].kind;
      const bool isIdle = inner == Kind::Name || inner == Kind::Member || inner == Kind::Literal ||
                          inner == Kind::Parentheses || inner == Kind::Subscript || inner == Kind::Call;
      add(isIdle ? "" : "(", node[0], isIdle ? "" : ")");
    } else if (node.is(Kind::Cast) && node.type.pointers == 0 && !node.type.isReference && mayShow(node.type)) {
      const std::string_view text = m_tree.files[node.file].text;
      add(trimmed(Span{node.span.begin, node[0].span.begin}.in(text)), node[0],
          trimmed(Span{node[0].span.end, node.span.end}.in(text)));
    } else if (node.is(Kind::Call) && isAmong(node.name, kArithmetic) && node.children.size() > 1 &&
               node[0].is(Kind::Name)) {
      for (std::size_t at = 1; at < node.children.size(); ++at)
        add(at == 1 ? m_tree.spell(node[0]) + '(' : ", ", node[at], at + 1 == node.children.size() ? ")" : "");
    } else {
      return false;
    }
    return true;
  }

  std::optional<std::size_t> operand(const Node& node) {
    const auto inner = search(node);
    if (!canBeArgument(node)) return {};
    const Node* function = node.is(Kind::Call) || node.is(Kind::Subscript) ? calleeOf(node) : nullptr;
    return wrap(node, {.variable = function ? keyOf(*function) : variableOf(node), .inner = inner});
  }

  /// Inner taps are added before outer ones.
  std::size_t wrap(const Node& node, ValueTap tap, std::string_view castTo = {}) {
    tap.text = m_tree.spell(node);
    tap.line = node.file == 0 ? node.line : 0;
    if (node.file == m_file) {
      // The inner parentheses hide a comma.
      m_insertions[node.span.begin].insert(0, fmt::format(" ::__gridlens::tap<{}>({}(", m_taps.size(),
                                                          castTo.empty() ? "" : fmt::format("({})", castTo)));
      m_insertions[node.span.end] += "))";
    }
    m_taps.push_back(std::move(tap));
    return m_taps.size() - 1;
  }

  // What the nodes are

  static bool mayShow(const syntax::Type& type) { return type.base != Base::Record && type.base != Base::Void; }

  static const Node& withoutParentheses(const Node& node) {
    const Node* inner = &node;
    while (inner->is(Kind::Parentheses) && showsOperands(*inner)) inner = inner->children.front();
    return *inner;
  }

  bool usesArrow(const Node& node) const {
    if (!node.is(Kind::Member) || node.children.empty() || node[0].is(Kind::Name, "this")) return false;
    return trimmed(std::string_view(m_tree.files[node[0].file].text).substr(node[0].span.end, 80)).starts_with("->");
  }

  /// The user's function or lambda that a call or an overloaded subscript goes to, or null.
  const Node* calleeOf(const Node& node) const {
    if (node.declaration && node.declaration->is(Kind::Function)) return node.declaration;
    if (!node.is(Kind::Call)) return nullptr;
    if (const Node* variable = node[0].declaration) {
      const Node* value = variable->part(Role::Initializer);
      return value && value->is(Kind::Lambda) ? value : nullptr;
    }
    // In a template, a member's name waits for the template's arguments.
    const bool isOnlyOne =
        node.type.base == Base::Unknown && std::ranges::count(m_functions, node.name, &Node::name) == 1;
    return isOnlyOne ? *std::ranges::find(m_functions, node.name, &Node::name) : nullptr;
  }

  std::string keyOf(const Node& declaration) const { return std::to_string(&declaration - &m_tree.root()); }

  /// The key of `i` or `cell.x`; empty for anything else.
  std::string variableOf(const Node& expression) const {
    if (!mayBeIndex(expression.type)) return {};
    std::string members;
    const Node* node = &expression.unwrapped();
    for (; node->is(Kind::Member) && !node->children.empty() && !usesArrow(*node); node = &(*node)[0].unwrapped())
      members += '.' + node->name;
    const bool isNamed = node->is(Kind::Name) || (node->is(Kind::Member) && node->children.empty());
    return isNamed && node->declaration ? keyOf(*node->declaration) + members : "";
  }

  const syntax::Tree& m_tree;
  const std::vector<const Node*>& m_functions;
  std::size_t m_file;
  std::vector<ValueTap>& m_taps;
  std::map<std::size_t, std::string> m_insertions;  // By offset.
};

}  // namespace

TextEdits wrapExpressions(const syntax::Tree& tree, const std::vector<const Node*>& functions, std::size_t file,
                          std::vector<ValueTap>& taps) {
  return ExpressionWrapper(tree, functions, file, taps).edits();
}

}  // namespace gridlens::cuda
