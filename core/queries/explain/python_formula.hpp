#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gridlens::explaining {

/// One whole number that Python code works out. It refers only to terms before it.
struct PythonTerm {
  /// An operator, a bracket or a function's name as it is written; or, with `term`, an operand.
  struct Part {
    std::string text;
    std::optional<std::size_t> term;
  };

  std::vector<Part> parts;  // None for a number that is given.
  bool isChoice = false;    // Any number from 0 to below that of its parts: a loop's pass, or a place in a tile.
  std::int64_t value = 0;
};

/// Python's integer arithmetic on the values that the terms have now. Nothing for whatever else it may be.
std::optional<std::int64_t> evaluate(std::span<const PythonTerm::Part> parts, std::span<const PythonTerm> terms);

/// "pid * BLOCK + 1 = 3 * 256 + 1 = 769", without repeats.
std::string equationOf(std::span<const PythonTerm::Part> parts, std::span<const PythonTerm> terms);

/// The parts in the source's names, or in their values.
std::string namesOf(std::span<const PythonTerm::Part> parts);
std::string valuesOf(std::span<const PythonTerm::Part> parts, std::span<const PythonTerm> terms);

/// ", where y = … and x = …" for the operands that have formulas, and for those that these mention.
std::string clausesOf(std::span<const PythonTerm::Part> parts, std::span<const PythonTerm> terms);

}  // namespace gridlens::explaining
