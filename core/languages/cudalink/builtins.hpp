#pragma once

#include <optional>
#include <random>
#include <string_view>

#include "core/languages/cudalink/term.hpp"

// Wolfram's functions that need nothing but their arguments' values. Each of these returns nothing for another name,
// and for arguments that it has no rule for: the call then stands as it is written, as in Wolfram. They throw an Error
// with no place.

namespace gridlens::cudalink {

/// Exact where the arguments are, and element by element over lists. Comparisons and logic too.
std::optional<Term> applyArithmetic(std::string_view name, const Terms& arguments);

/// Functions that make lists and take them apart.
std::optional<Term> applyListFunction(std::string_view name, const Terms& arguments, std::mt19937_64& random);

}  // namespace gridlens::cudalink
