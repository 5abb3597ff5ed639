#pragma once

#include <string>
#include <string_view>

#include "core/model/run.hpp"
#include "core/queries/explain.hpp"

namespace gridlens {

/// Whether text is coloured with ANSI codes.
struct TextStyle {
  bool colour = false;

  /// `code` is an SGR parameter such as "1;31".
  std::string paint(std::string_view code, std::string_view text) const;
  std::string paint(Severity severity, std::string_view text) const;
};

/// Control characters and bytes that are no UTF-8 become "\x1b", so that neither a source file nor a kernel's printf
/// can command the terminal. Tabs and line feeds stay.
std::string safeForTerminal(std::string_view text);

/// As a compiler prints it. `source` is the text of `file`, from which the line is quoted.
std::string textReport(const Diagnostic& diagnostic, const std::string& file, std::string_view source,
                       TextStyle style = {});
/// The launches with what they printed, the findings with their lines and hints, and a verdict.
std::string textReport(const Run& run, TextStyle style = {});
std::string textReport(const Explanation& explanation, const Question& question, const LaunchPlan& plan,
                       TextStyle style = {});

/// For a run with `findingsOmitted`.
std::string omissionText(const Run& run);
/// One line: "2 errors (out-of-bounds, race), 1 note" or "no findings; 1 expectation holds".
std::string verdictText(const Run& run);

}  // namespace gridlens
