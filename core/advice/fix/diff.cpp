#include "core/advice/fix/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <vector>

namespace gridlens {
namespace {

/// As for `patch`, only a line feed ends a line.
std::vector<std::string_view> linesWithEnds(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

}  // namespace

std::string unifiedDiff(std::string_view before, std::string_view after, const std::string& file) {
  if (before == after) return {};
  dtl::Diff<std::string_view> diff(linesWithEnds(before), linesWithEnds(after));
  diff.compose();
  diff.composeUnifiedHunks();
  // dtl's own printer knows neither an empty file nor a last line without an end.
  std::string text = fmt::format("--- {0}\n+++ {0}\n", file);
  for (const auto& hunk : diff.getUniHunks()) {
    text += fmt::format("@@ -{},{} +{},{} @@\n", hunk.b == 0 ? 0 : hunk.a, hunk.b, hunk.d == 0 ? 0 : hunk.c, hunk.d);
    for (const auto& rows : {hunk.common[0], hunk.change, hunk.common[1]}) {
      for (const auto& [line, about] : rows) {
        text.append(about.type == dtl::SES_ADD ? "+" : about.type == dtl::SES_DELETE ? "-" : " ").append(line);
        if (!line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
      }
    }
  }
  return text;
}

}  // namespace gridlens
