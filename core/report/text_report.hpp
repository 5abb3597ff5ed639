#pragma once

#include <string>
#include <string_view>

#include "core/base/text_style.hpp"
#include "core/model/run.hpp"
#include "core/queries/explain.hpp"

namespace gridlens {

/// As a compiler prints it. `source` is the text of `file`, from which the line is quoted.
std::string textReport(const Diagnostic& diagnostic, const std::string& file, std::string_view source,
                       TextStyle style = {});
/// The launches with what they printed, the findings with their lines and hints, and a verdict.
std::string textReport(const Run& run, TextStyle style = {});
std::string textReport(const Explanation& explanation, const Question& question, const LaunchPlan& plan,
                       TextStyle style = {});

/// One line: "2 errors (out-of-bounds, race), 1 note" or "no findings; 1 expectation holds".
std::string verdictText(const Run& run);

/// Its characters, by which columns are lined up.
std::size_t widthOf(std::string_view text);

}  // namespace gridlens
