#include "core/directives/scope.hpp"

#include <fmt/core.h>

#include <limits>
#include <numbers>
#include <utility>

namespace gridlens {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

const std::initializer_list<std::pair<std::string_view, Value>> kStandardNames{
    {"true", std::int64_t{1}},
    {"false", std::int64_t{0}},
    {"warpSize", std::int64_t{32}},
    {"INT_MAX", std::int64_t{Limits<std::int32_t>::max()}},
    {"INT_MIN", std::int64_t{Limits<std::int32_t>::min()}},
    {"UINT_MAX", std::int64_t{Limits<std::uint32_t>::max()}},
    {"FLT_MAX", double{Limits<float>::max()}},
    {"DBL_MAX", Limits<double>::max()},
    {"INFINITY", Limits<double>::infinity()},
    {"NAN", Limits<double>::quiet_NaN()},
    {"M_PI", std::numbers::pi},
    {"math.pi", std::numbers::pi},
    {"math.inf", Limits<double>::infinity()},
};

std::size_t nodesOf(const Expr& expr) {
  std::size_t nodes = 1;
  for (const Expr& operand : expr.operands) nodes += nodesOf(operand);
  return nodes;
}

}  // namespace

std::optional<std::string> metaKeyOf(const Expr& expr) {
  if (expr.kind != Expr::Kind::Name || !expr.name.starts_with('[')) return std::nullopt;
  return expr.name.substr(2, expr.name.size() - 4);
}

Names NameScope::names() const {
  return {[this](const Expr& name) { return lookUp(name); }};
}

std::optional<std::size_t> NameScope::constantNamed(const std::string& name) const {
  for (std::size_t index = 0; index < m_experiment.constants.size(); ++index) {
    const ConstantDirective& constant = m_experiment.directives.constants[index];
    if (constant.name == name && sees(constant.line)) return index;
  }
  return std::nullopt;
}

std::optional<std::size_t> NameScope::bufferNamed(const std::string& name) const {
  for (std::size_t index = 0; index < m_experiment.buffers.size(); ++index)
    if (m_experiment.buffers[index].name == name && sees(m_experiment.buffers[index].line)) return index;
  return std::nullopt;
}

std::optional<std::string> NameScope::definitionOf(const std::string& name) const {
  if (const auto index = constantNamed(name)) return m_experiment.definitions[*index];
  const auto found = m_experiment.sourceConstants.find(name);
  if (found == m_experiment.sourceConstants.end() || found->second.isMacro) return std::nullopt;
  return found->second.text;
}

Value NameScope::lookUp(const Expr& name) const {
  if (const auto key = metaKeyOf(name)) {
    if (m_meta && m_meta->contains(*key)) return m_meta->at(*key);
    throw ExpressionError(fmt::format("the launch has no number named '{}'", *key), name.span.begin);
  }
  // The source's own constants know nothing of the directives.
  if (const auto index = constantNamed(name.name); index && m_pendingNodes == 0) return m_experiment.constants[*index];
  const auto found = m_experiment.sourceConstants.find(name.name);
  if (found != m_experiment.sourceConstants.end()) return sourceValue(name, found->second);
  for (const auto& [standard, value] : kStandardNames)
    if (standard == name.name) return value;
  throw ExpressionError(whyUnknown(name.name), name.span.begin);
}

Value NameScope::sourceValue(const Expr& name, const SourceConstant& constant) const {
  if (const auto known = m_sourceValues.find(name.name); known != m_sourceValues.end()) return known->second;
  constexpr std::size_t kMaxPendingNodes = 1000;
  const std::size_t outer = m_pendingNodes;
  if (constant.isMacro || outer > kMaxPendingNodes)
    throw ExpressionError(fmt::format("'{}' is defined by way of itself, or too many others", name.name),
                          name.span.begin);
  try {
    const Expr definition = parse(constant.text);
    m_pendingNodes += nodesOf(definition);
    const Value value = convertTo(constant.type, valueOf(definition), 0);
    m_pendingNodes = outer;
    return m_sourceValues[name.name] = value;
  } catch (const ExpressionError& error) {
    m_pendingNodes = outer;
    const std::string context = outer > 0 ? "" : fmt::format("in the source's constant '{}': ", name.name);
    throw ExpressionError(context + error.message(), name.span.begin);
  }
}

std::string NameScope::whyUnknown(const std::string& name) const {
  const auto below = [&](int line) {
    return line == m_line
               ? fmt::format("'{}' is used in its own definition", name)
               : fmt::format("'{}' is declared below, on line {}; directives are read from top to bottom", name, line);
  };
  std::string constants;
  for (const ConstantDirective& constant : m_experiment.directives.constants) {
    if (constant.name == name && m_pendingNodes == 0) return below(constant.line);
    if (sees(constant.line)) constants += (constants.empty() ? "; the constants are " : ", ") + constant.name;
  }
  for (const BufferDirective& buffer : m_experiment.directives.buffers) {
    if (buffer.name != name) continue;
    if (!sees(buffer.line)) return below(buffer.line);
    return fmt::format(
        "'{}' is {}", name,
        buffer.isSymbol ? "a symbol, which the kernel reaches by its name" : "a buffer, where a number is needed");
  }
  if (name == "i" || name == "row" || name == "col" || name == "random")
    return fmt::format("'{}' has a value only in a buffer's contents or an expectation", name);
  return fmt::format("'{}' is not declared{}", name, constants);
}

Value Experiment::valueOf(std::string_view expression) const {
  const NameScope scope(*this);
  return scope.valueOf(scope.parse(expression));
}

}  // namespace gridlens
