#include "core/grading/hidden_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/directives/language.hpp"

namespace gridlens::grading {

std::vector<Span> hiddenLinesOf(std::string_view text, const GradingDirectives& directives, const std::string& file) {
  const auto lines = [&](const DirectiveLine& first, const DirectiveLine& last) {
    return Span{first.span.begin, firstLines(text, last.line).size()};
  };
  std::vector<Span> hidden;
  const std::vector<HidingDirective>& marks = directives.hidings;
  for (std::size_t at = 0; at < marks.size(); at += 2) {
    if (!marks[at].begins) throw Error("this 'end hidden' has no 'begin hidden' above it", file, marks[at].line);
    if (at + 1 == marks.size() || marks[at + 1].begins)
      throw Error("this 'begin hidden' has no 'end hidden' below it", file, marks[at].line);
    hidden.push_back(lines(marks[at], marks[at + 1]));
  }
  // A mark that is only a comment would leave the solution in the students' copy.
  int number = 0;
  for (const Span line : splitLines(text)) {
    const auto ends = [&](const char* words) { return trimmed(line.in(text)).ends_with(words); };
    if (std::ranges::count(marks, ++number, &HidingDirective::line) == 0 &&
        (ends("begin hidden") || ends("end hidden")))
      throw Error("this hides nothing: it must be a directive, with its @, on a line of its own", file, number);
  }
  for (const CaseDirective& each : directives.cases) {
    const auto holdsIt = [&](Span span) { return span.begin <= each.span.begin && each.span.begin < span.end; };
    if (each.isHidden && std::ranges::none_of(hidden, holdsIt)) hidden.push_back(lines(each, each));
  }
  std::ranges::sort(hidden, {}, &Span::begin);
  return hidden;
}

std::string studentCopyOf(std::string_view text, const std::string& file) {
  const Language language = languageOf(file, text);
  const std::string_view lineEnd = lineEndOf(text);
  TextEdits edits;
  for (Span span : hiddenLinesOf(text, parseDirectives(text, file).grading, file)) {
    const std::string_view lines = span.in(text);
    const std::string_view indent = lines.substr(0, lines.find_first_not_of(" \t"));
    std::string& gap = edits.emplace_back(TextEdit{span}).replacement;
    if (indent.empty() || splitLines(trimmed(lines)).size() == 1) continue;
    gap = fmt::format("{}{} Your code here.{}", indent, vocabularyOf(language).comment, lineEnd);
    if (traitsOf(language).isPython) gap += fmt::format("{}pass{}", indent, lineEnd);
  }
  std::string copy = applyEdits(text, std::move(edits));
  while (copy.ends_with(std::string(lineEnd).append(lineEnd))) copy.resize(copy.size() - lineEnd.size());
  return copy;
}

}  // namespace gridlens::grading
