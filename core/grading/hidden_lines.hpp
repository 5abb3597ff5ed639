#pragma once

#include <string>
#include <vector>

#include "core/directives/directives.hpp"

// Both throw an Error for directives that are malformed, or for a `begin hidden` without its end.

namespace gridlens::grading {

/// The hidden cases, and each run of lines from `begin hidden` to `end hidden`. Rising, and with the lines' ends.
std::vector<Span> hiddenLinesOf(std::string_view text, const GradingDirectives& directives, const std::string& file);

/// The text without those lines. Within a function, a comment asks for the student's code in their place.
std::string studentCopyOf(std::string_view text, const std::string& file);

}  // namespace gridlens::grading
