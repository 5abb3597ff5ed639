#pragma once

#include <variant>

#include "core/compiler/syntax_tree.hpp"

namespace gridlens::syntax {

/// What NVRTC makes of an expression at the end of a source.
struct ConstantValue {
  std::string expansion;                                     // With all its macros expanded.
  std::optional<std::variant<std::int64_t, double>> number;  // If it is a number that is known when compiling.
  std::string error;                                         // Why it is none.
};

/// One for each expression. It compiles only what they use, so a mistake in a kernel does not matter. Throws an Error
/// if the worker fails.
std::vector<ConstantValue> evaluateConstants(const Input& input, const Tree& tree,
                                             const std::vector<std::string>& expressions);

}  // namespace gridlens::syntax
