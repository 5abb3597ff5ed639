#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/directives/experiment.hpp"

namespace gridlens::advice {

/// A whole number of the directives.
struct Quantity {
  std::string words;
  std::int64_t value = 0;
  std::int64_t elsewhere = 0;  // With every constant changed, which tells the width from the height of a square.

  bool equals(const Quantity& other) const { return value == other.value && elsewhere == other.elsewhere; }
  bool isFixed() const { return value == elsewhere; }
};

/// A kernel's integer parameter, and what one launch gives it.
struct Parameter {
  std::string name;
  Quantity quantity;
};

/// The sizes of one launch in the user's words, so that a fix holds at other sizes too.
class Quantities {
 public:
  Quantities(const Source& source, const Experiment& experiment, const LaunchPlan& plan, const Launch& launch);

  /// Nothing if the words are no whole number.
  std::optional<Quantity> of(std::string_view words) const;
  const std::vector<Parameter>& parameters() const { return m_parameters; }
  /// A buffer's axes, the slowest first. Empty for any other array.
  std::vector<Quantity> shapeOf(std::size_t array) const;
  std::optional<Quantity> elementsOf(std::size_t array) const;
  /// A buffer as `rank` axes of threads would tile it, x first. A flat `w * h` may be either way round.
  std::vector<std::vector<Quantity>> extentsOf(std::size_t array, std::size_t rank) const;
  /// The same number in the kernel's own names, if it has them.
  std::optional<std::string> inKernel(const Quantity& quantity) const;

 private:
  const BufferDirective* directiveOf(std::size_t array) const;
  const Parameter* parameterFor(const Quantity& quantity) const;

  const Experiment& m_experiment;
  const LaunchPlan& m_plan;
  Experiment m_elsewhere;
  std::vector<Parameter> m_parameters;
};

/// In parentheses, unless it can be a factor as it is.
std::string asFactor(std::string_view words);
/// Without the parentheses around the whole.
std::string unbracketed(std::string_view words);

}  // namespace gridlens::advice
