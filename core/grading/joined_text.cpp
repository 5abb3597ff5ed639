#include "core/grading/joined_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace gridlens::grading {

void JoinedText::add(std::string_view lines, From from, int firstLine) {
  if (lines.empty()) return;
  m_text += lines;
  if (!lines.ends_with('\n')) m_text += '\n';
  const auto count = std::ranges::count(lines, '\n') + (lines.ends_with('\n') ? 0 : 1);
  for (int line = firstLine; line < firstLine + count; ++line)
    m_origins.push_back({from, from == From::Nowhere ? 0 : line});
}

JoinedText::Origin JoinedText::originOf(int line) const {
  const Origin origin = line >= 1 && line <= lines() ? m_origins[line - 1] : Origin();
  if (origin.from != From::Assignment) return origin;
  const std::string_view given = trimmed(lineText(m_assignment->source.text, origin.line));
  const std::vector<Span> own = splitLines(m_answer->text);
  const auto isCopy = [&](Span span) { return trimmed(span.in(m_answer->text)) == given; };
  if (m_answer->file == m_assignment->source.file || std::ranges::count_if(own, isCopy) != 1) return origin;
  return {From::Answer, static_cast<int>(std::ranges::find_if(own, isCopy) - own.begin()) + 1};
}

// Findings come worded, so their line numbers are found again: "line 14", "Lines 3 and 4", "lines 3, 4 and 9".
std::string JoinedText::reworded(std::string_view words) const {
  std::string text;
  bool listsLines = false;
  while (!words.empty()) {
    if (words.starts_with(kOwnPrefix)) {
      words.remove_prefix(kOwnPrefix.size());
      continue;
    }
    const auto follows = [&](std::string_view end) { return text.ends_with(end); };
    int number = 0;
    const char* end = std::from_chars(words.data(), words.data() + words.size(), number).ptr;
    if (end == words.data()) {
      text += words.front();
      words.remove_prefix(1);
      listsLines &= std::ranges::any_of(std::array{",", ", ", " ", " a", " an", " and", " t", " to"}, follows);
      continue;
    }
    const bool isLine = listsLines || follows("line ") || follows("Line ");
    listsLines |= follows("lines ") || follows("Lines ");
    const Origin origin = isLine || listsLines ? originOf(number) : Origin();
    text += origin.line > 0 ? std::to_string(origin.line) : std::string(words.substr(0, end - words.data()));
    if (origin.from == From::Assignment) text += " of the assignment";
    words.remove_prefix(end - words.data());
  }
  return text;
}

Mistake JoinedText::placed(Mistake mistake) const {
  mistake.message = reworded(mistake.message);
  mistake.hint = reworded(mistake.hint);
  mistake.buffer = reworded(mistake.buffer);
  if (!mistake.file.empty() && mistake.file != m_assignment->source.file) return mistake;  // In a header.
  const Origin origin = originOf(mistake.line);
  const bool isGiven = origin.from == From::Assignment;
  const std::string& text = isGiven ? m_assignment->source.text : m_answer->text;
  mistake.file = isGiven ? m_assignment->source.file : m_answer->file;
  mistake.line = origin.line;
  if (origin.line > 0 && !(isGiven && m_assignment->isHidden(firstLines(text, origin.line - 1).size())))
    mistake.code = trimmed(lineText(text, origin.line));
  return mistake;
}

Error JoinedText::placed(const Error& error) const {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  for (Diagnostic& each : diagnostics) {
    Mistake moved = placed(Mistake{.file = each.file, .line = each.line, .message = each.message});
    each = {std::move(moved.message), std::move(moved.file), moved.line, 0, each.severity};
  }
  return Error(std::move(diagnostics));
}

}  // namespace gridlens::grading
