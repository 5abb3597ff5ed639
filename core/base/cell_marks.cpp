#include "core/base/cell_marks.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/base/text_edit.hpp"

namespace gridlens {
namespace {

/// Takes `words` and the number after them off the front of `text`.
bool takeNumber(std::string_view& text, std::string_view words, int& number) {
  constexpr int kHighest = 100'000'000;
  if (!text.starts_with(words)) return false;
  const auto [end, failure] = std::from_chars(text.data() + words.size(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return failure == std::errc() && number > 0 && number <= kHighest;
}

std::optional<CellLine> openingMark(std::string_view text) {
  return readCellMark(text.substr(0, text.find_first_of("\r\n")));
}

}  // namespace

std::string cellMark(std::string_view comment, CellLine next) {
  return fmt::format("{} %% cell {}{}", comment, next.cell,
                     next.line > 1 ? fmt::format(", from line {}", next.line) : "");
}

std::optional<CellLine> readCellMark(std::string_view line) {
  CellLine next;
  const bool isMark = line.starts_with('#') ? takeNumber(line, "# %% cell ", next.cell)
                                            : takeNumber(line, "// %% cell ", next.cell) &&
                                                  (line.empty() || takeNumber(line, ", from line ", next.line));
  return isMark && line.empty() ? std::optional(next) : std::nullopt;
}

bool isPythonNotebook(std::string_view text) { return text.starts_with('#') && openingMark(text); }

std::optional<CellLine> cellLineOf(std::string_view text, int line) {
  if (!openingMark(text)) return std::nullopt;
  const std::vector<Span> lines = splitLines(text);
  if (line < 1 || static_cast<std::size_t>(line) > lines.size()) return std::nullopt;
  for (int above = line; above > 0; --above)
    if (const auto mark = readCellMark(lines[above - 1].in(text)))
      return above == line ? std::nullopt : std::optional(CellLine{mark->cell, mark->line + line - above - 1});
  return std::nullopt;
}

}  // namespace gridlens
