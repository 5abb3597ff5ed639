#include "core/advice/fix/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace gridlens {
namespace {

using Lines = std::vector<std::string_view>;

/// As for `patch`, only a line feed ends a line.
Lines linesWithEnds(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

struct Row {
  char mark;  // ' ', '-' or '+'.
  std::string_view line;
};

/// The lines of both texts, with the fewest marked as changed, by Myers's algorithm.
std::vector<Row> rowsOf(const Lines& before, const Lines& after) {
  // reach[changes][removed]: how many lines of `before` that many changes can get past, if so many remove a line.
  std::vector<std::vector<std::size_t>> reach;
  const auto endsInRemoval = [&](std::size_t changes, std::size_t removed) {
    return removed == changes || (removed > 0 && reach[changes - 1][removed - 1] >= reach[changes - 1][removed]);
  };
  const auto afterLastChange = [&](std::size_t changes, std::size_t removed) -> std::size_t {
    if (changes == 0) return 0;
    return endsInRemoval(changes, removed) ? reach[changes - 1][removed - 1] + 1 : reach[changes - 1][removed];
  };
  std::size_t changes = 0;
  std::size_t removed = 0;
  const auto lineAfter = [&](std::size_t line) { return line + changes - 2 * removed; };
  for (reach.emplace_back();;) {
    std::size_t line = afterLastChange(changes, removed);
    while (line < before.size() && lineAfter(line) < after.size() && before[line] == after[lineAfter(line)]) ++line;
    reach.back().push_back(line);
    if (line == before.size() && lineAfter(line) == after.size()) break;
    if (removed++ < changes) continue;
    ++changes;
    removed = 0;
    reach.emplace_back();
  }

  std::vector<Row> rows;
  for (;; --changes) {
    const std::size_t start = afterLastChange(changes, removed);
    for (std::size_t line = reach[changes][removed]; line > start; --line) rows.push_back({' ', before[line - 1]});
    if (changes == 0) return {rows.rbegin(), rows.rend()};
    const bool removes = endsInRemoval(changes, removed);
    rows.push_back(removes ? Row{'-', before[start - 1]} : Row{'+', after[lineAfter(start) - 1]});
    if (removes) --removed;
  }
}

/// "first,count" of a hunk, in the text that lacks the rows with this mark.
std::string rangeOf(std::span<const Row> rows, std::size_t begin, std::size_t end, char lacking) {
  const auto linesBefore = [&](std::size_t row) {
    return row - std::ranges::count(rows.first(row), lacking, &Row::mark);
  };
  const std::size_t count = linesBefore(end) - linesBefore(begin);
  return fmt::format("{},{}", linesBefore(begin) + (count > 0 ? 1 : 0), count);
}

}  // namespace

std::string unifiedDiff(std::string_view before, std::string_view after, const std::string& file) {
  constexpr std::size_t kContext = 3;
  if (before == after) return {};
  const std::vector<Row> rows = rowsOf(linesWithEnds(before), linesWithEnds(after));
  std::vector<std::pair<std::size_t, std::size_t>> hunks;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].mark == ' ') continue;
    const std::size_t begin = row - std::min(row, kContext);
    if (hunks.empty() || begin > hunks.back().second) hunks.emplace_back(begin, 0);
    hunks.back().second = std::min(row + 1 + kContext, rows.size());
  }
  std::string text = fmt::format("--- {0}\n+++ {0}\n", file);
  for (const auto& [begin, end] : hunks) {
    text += fmt::format("@@ -{} +{} @@\n", rangeOf(rows, begin, end, '+'), rangeOf(rows, begin, end, '-'));
    for (const auto& [mark, line] : std::span(rows).subspan(begin, end - begin)) {
      text.append(1, mark).append(line);
      if (!line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
    }
  }
  return text;
}

}  // namespace gridlens
