#include "core/session/experiment_form.hpp"

#include <algorithm>
#include <set>

#include "core/directives/experiment.hpp"
#include "core/directives/rewrite.hpp"

namespace gridlens::session {
namespace {

void collectNames(const Expr& expression, std::set<std::string>& names) {
  if (expression.kind == Expr::Kind::Name) names.insert(expression.name);
  for (const Expr& operand : expression.operands) collectNames(operand, names);
}

std::vector<ExperimentForm::Constant> constantsOf(const Experiment& experiment, std::string_view text) {
  std::vector<ExperimentForm::Constant> constants;
  std::set<std::string> used;
  const Directives& directives = experiment.directives;
  for (std::size_t i = 0; i < directives.constants.size(); ++i) {
    const ConstantDirective& constant = directives.constants[i];
    constants.push_back({constant.name, constant.textOf(constant.value.span), experiment.constants[i]});
    collectNames(constant.value, used);
  }
  for (const BufferDirective& buffer : directives.buffers)
    for (const Expr& size : buffer.shape) collectNames(size, used);
  for (const LaunchDirective& launch : directives.launches) {
    for (const Expr* tuple : {&launch.grid, &launch.block}) collectNames(*tuple, used);
    for (const Expr& argument : launch.arguments) collectNames(argument, used);
  }
  for (const std::string& name : used) {
    if (std::ranges::count(constants, name, &ExperimentForm::Constant::name) > 0 ||
        std::ranges::count(directives.buffers, name, &BufferDirective::name) > 0)
      continue;
    try {
      const auto constant = experiment.sourceConstants.find(name);
      if (constant && constant->span)
        constants.push_back({name, std::string(constant->span->in(text)), experiment.valueOf(name)});
    } catch (const Error&) {
      continue;  // The macro is no number.
    }
  }
  return constants;
}

std::vector<std::string> axesOf(const LaunchDirective& launch, const Expr& tuple) {
  if (!tuple.isTuple()) return {launch.textOf(tuple.span)};
  std::vector<std::string> axes;
  axes.reserve(tuple.operands.size());
  for (const Expr& axis : tuple.operands) axes.push_back(launch.textOf(axis.span));
  return axes;
}

ExperimentForm::LaunchText launchTextOf(const Experiment& experiment, std::size_t index) {
  const LaunchDirective& launch = experiment.directives.launches[index];
  ExperimentForm::LaunchText text{!launch.isTriton, axesOf(launch, launch.grid)};
  if (text.hasBlock) text.block = axesOf(launch, launch.block);
  for (std::size_t at = 0; at < launch.arguments.size(); ++at) {
    const ArgumentValue& passed = experiment.arguments[index][at];
    const bool isNumber = !passed.buffer && !passed.isNull && passed.literal.empty();
    text.arguments.push_back({launch.isTriton ? launch.keywords[at] : "", launch.textOf(launch.arguments[at].span),
                              isNumber ? toString(passed.value) : ""});
  }
  for (int axis = 0; axis < 3; ++axis)
    if (const auto& quotient = experiment.grids[index].axes[axis])
      text.divisions[axis] = ExperimentForm::Division{quotient->numerator, quotient->denominator};
  return text;
}

}  // namespace

ExperimentForm formOf(const Source& source) {
  const Experiment experiment = evaluateExperiment(source);
  const Directives& directives = experiment.directives;
  ExperimentForm form{.constants = constantsOf(experiment, source.text),
                      .launches = experiment.launches,
                      .hasExpectations = !directives.expectations.empty()};
  for (const BufferDirective& buffer : directives.buffers)
    if (!buffer.isSymbol) form.buffers.push_back(bufferText(buffer));
  for (const BufferText& buffer : form.buffers) form.names.push_back(buffer.name);
  for (const ConstantDirective& constant : directives.constants) form.names.push_back(constant.name);
  for (std::size_t index = 0; index < form.launches.size(); ++index)
    form.texts.push_back(launchTextOf(experiment, index));
  form.readsCode = experiment.sourceConstants.wasRead();
  return form;
}

}  // namespace gridlens::session
