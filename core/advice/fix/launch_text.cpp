#include "core/advice/fix/launch_text.hpp"

#include <algorithm>
#include <utility>

#include "core/base/notation.hpp"

namespace gridlens::advice {

Written definitionOf(Written written, const Experiment& experiment) {
  if (written->kind == Expr::Kind::Cast) return definitionOf(written[0], experiment);
  const auto& constants = experiment.directives.constants;
  const auto constant = std::ranges::find(constants, written->name, &ConstantDirective::name);
  const bool isAbove = constant != constants.end() && (written.line->line == 0 || constant->line < written.line->line);
  return written->kind == Expr::Kind::Name && isAbove ? definitionOf({&*constant, &constant->value}, experiment)
                                                      : written;
}

std::vector<Written> axesOf(Written tuple, const Experiment& experiment) {
  const Written defined = definitionOf(tuple, experiment);
  if (!defined->isTuple()) return {tuple};
  if (defined->operands.size() == 1) return axesOf(defined[0], experiment);
  std::vector<Written> axes;
  for (std::size_t axis = 0; axis < std::min<std::size_t>(3, defined->operands.size()); ++axis)
    axes.push_back(defined[axis]);
  return axes;
}

std::vector<std::string> blockWords(const Suspect& suspect) {
  const Dim3& block = suspect.launch.block;
  const auto axes = axesOf({&suspect.directive, &suspect.directive.block}, suspect.experiment);
  std::vector<std::string> words;
  for (int axis = 0; axis < rankOf(block); ++axis) {
    const auto written = axis < std::ssize(axes) ? suspect.quantities.of(axes[axis].text()) : std::nullopt;
    words.push_back(written ? written->words : std::to_string(block[axis]));
  }
  return words;
}

std::optional<Quantity> coveredBy(const Suspect& suspect, int axis) {
  if (suspect.source.captured) return std::nullopt;
  if (suspect.launch.usesCover) {
    const auto axes = axesOf({&suspect.directive, &suspect.directive.grid}, suspect.experiment);
    if (axis < std::ssize(axes))
      if (auto extent = suspect.quantities.of(axes[axis].text())) return extent;
    return axes.size() == 1 ? suspect.quantities.of(asFactor(axes[0].text()) + "." + axisName(axis)) : std::nullopt;
  }
  const auto& quotient = suspect.experiment.grids[suspect.launchIndex].axes[axis];
  if (!quotient || std::cmp_not_equal(quotient->denominator, suspect.launch.block[axis])) return std::nullopt;
  return suspect.quantities.of(quotient->numeratorText);
}

}  // namespace gridlens::advice
