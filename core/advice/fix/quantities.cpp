#include "core/advice/fix/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/words.hpp"
#include "core/directives/numbers.hpp"
#include "core/languages/cuda/code.hpp"

namespace gridlens::advice {
namespace {

Experiment withOtherConstants(Source source, const Experiment& experiment) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 32;
  const auto& constants = experiment.directives.constants;
  std::int64_t shift = 1;
  for (std::size_t index = 0; index < constants.size(); ++index) {
    const auto* value = std::get_if<std::int64_t>(&experiment.constants[index]);
    const bool isDerived = std::ranges::any_of(tokenizeCpp(experiment.definitions[index]), [&](const CppToken& token) {
      return std::ranges::count(constants, token.text, &ConstantDirective::name) != 0;
    });
    if (value == nullptr || isDerived || *value > kLargest) continue;
    shift += 2 * static_cast<std::int64_t>(index) + 2;
    source.settings.push_back(fmt::format("{}={}", constants[index].name, *value + 64 * shift));
  }
  try {
    return evaluateExperiment(source);
  } catch (const Error&) {
    return experiment;
  }
}

void collectFactors(const Expr& expr, std::vector<const Expr*>& factors) {
  if (!expr.is(Expr::Kind::Binary, "*")) {
    factors.push_back(&expr);
    return;
  }
  for (const Expr& operand : expr.operands) collectFactors(operand, factors);
}

}  // namespace

Quantities::Quantities(const Source& source, const Experiment& experiment, const LaunchPlan& plan, const Launch& launch)
    : m_experiment(experiment), m_plan(plan), m_elsewhere(withOtherConstants(source, experiment)) {
  for (const Argument& argument : launch.arguments) {
    if (argument.array || argument.name.empty() || argument.type.isFloating()) continue;
    if (argument.type.scalar != Scalar::Other) {
      // Of a launch in host code, only the numbers are known.
      const bool isBare = plan.resumed && argument.bytes.size() == argument.type.bytes;
      const auto quantity =
          of(isBare ? std::to_string(loadCell(argument.type.scalar, argument.bytes.data())) : argument.text);
      if (quantity) m_parameters.push_back({argument.name, *quantity});
      continue;
    }
    for (const char* axis : {".x", ".y", ".z"})
      if (const auto quantity = of(asFactor(argument.text) + axis))
        m_parameters.push_back({argument.name + axis, *quantity});
  }
}

std::optional<Quantity> Quantities::of(std::string_view words) const {
  try {
    const Value here = m_experiment.valueOf(words);
    const Value elsewhere = m_elsewhere.valueOf(words);
    if (!std::holds_alternative<std::int64_t>(here) || here.index() != elsewhere.index()) return std::nullopt;
    return Quantity{unbracketed(words), std::get<std::int64_t>(here), std::get<std::int64_t>(elsewhere)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

const BufferDirective* Quantities::directiveOf(std::size_t array) const {
  if (array >= m_experiment.buffers.size()) return nullptr;
  const auto& all = m_experiment.directives.buffers;
  return &*std::ranges::find(all, m_experiment.buffers[array].name, &BufferDirective::name);
}

std::vector<Quantity> Quantities::shapeOf(std::size_t array) const {
  const BufferDirective* directive = directiveOf(array);
  if (directive == nullptr) {
    const auto elements = of(std::to_string(m_plan.arrays[array].elements()));
    return m_plan.arrays[array].kind == ArrayKind::Buffer && elements ? std::vector{*elements}
                                                                      : std::vector<Quantity>();
  }
  std::vector<Quantity> shape;
  for (const Expr& axis : directive->shape) {
    const auto size = of(directive->textOf(axis.span));
    if (!size) return {};
    shape.push_back(*size);
  }
  return shape;
}

std::optional<Quantity> Quantities::elementsOf(std::size_t array) const {
  const std::vector<Quantity> shape = shapeOf(array);
  if (shape.size() == 1) return shape.front();
  std::vector<std::string> factors;
  factors.reserve(shape.size());
  for (const Quantity& axis : shape) factors.push_back(asFactor(axis.words));
  return of(joined(factors, " * "));
}

std::vector<std::vector<Quantity>> Quantities::extentsOf(std::size_t array, std::size_t rank) const {
  std::vector<Quantity> axes = shapeOf(array);
  std::ranges::reverse(axes);
  if (axes.empty()) return {};
  if (rank == 1) {
    const auto elements = elementsOf(array);
    if (!elements) return {};
    if (axes.size() == 1) return {axes};
    return {{*elements}, {axes.back()}, {axes.front()}};  // A thread for each element, row or column.
  }
  if (axes.size() == rank) return {axes};
  if (axes.size() > rank) return {{axes[0], axes[1]}, {axes[1], axes[2]}};

  if (directiveOf(array) == nullptr) return {};
  const BufferDirective& directive = *directiveOf(array);
  std::vector<const Expr*> factors;
  collectFactors(directive.shape.back(), factors);
  axes.clear();
  for (const Expr* factor : factors)
    if (const auto size = of(directive.textOf(factor->span))) axes.push_back(*size);
  if (axes.size() < rank) return {};
  axes.resize(rank);  // What follows counts channels.
  return {axes, {axes.rbegin(), axes.rend()}};
}

const Parameter* Quantities::parameterFor(const Quantity& quantity) const {
  const auto found =
      std::ranges::find_if(m_parameters, [&](const Parameter& each) { return each.quantity.equals(quantity); });
  return found == m_parameters.end() ? nullptr : &*found;
}

std::optional<std::string> Quantities::inKernel(const Quantity& quantity) const {
  if (const Parameter* parameter = parameterFor(quantity)) return parameter->name;
  if (m_plan.resumed) return std::nullopt;  // A number would tie the kernel to this one run of its program.
  TextEdits names;
  for (const CppToken& token : tokenizeCpp(quantity.words)) {
    if (token.kind != CppToken::Kind::Identifier || m_experiment.sourceConstants.contains(token.text)) continue;
    const auto named = of(token.text);
    const Parameter* parameter = named ? parameterFor(*named) : nullptr;
    if (parameter == nullptr) return std::nullopt;
    names.push_back({token.span(), parameter->name});
  }
  return applyEdits(quantity.words, names);
}

std::string asFactor(std::string_view words) {
  const cuda::Code code{tokenizeCpp(words)};
  for (std::size_t at = 0; at < code.size(); at = code.after(at))
    if (code.tokens[at].kind == CppToken::Kind::Punctuation && !isAmong(code[at], "( [ . :: *"))
      return fmt::format("({})", words);
  return std::string(words);
}

std::string unbracketed(std::string_view words) {
  words = trimmed(words);
  const cuda::Code code{tokenizeCpp(words)};
  if (code[0] != "(" || code.closing(0) + 1 != code.size()) return std::string(words);
  return unbracketed(words.substr(1, words.size() - 2));
}

}  // namespace gridlens::advice
