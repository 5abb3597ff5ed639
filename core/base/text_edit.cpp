#include "core/base/text_edit.hpp"

#include <algorithm>
#include <utility>

namespace gridlens {

std::string applyEdits(std::string_view text, TextEdits edits) {
  std::ranges::stable_sort(edits, {}, [](const TextEdit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  std::string result;
  std::size_t copied = 0;
  for (const TextEdit& edit : edits) {
    result += text.substr(copied, edit.span.begin - copied);
    result += edit.replacement;
    copied = edit.span.end;
  }
  result += text.substr(copied);
  return result;
}

std::vector<Span> splitLines(std::string_view text) {
  std::vector<Span> lines;
  std::size_t begin = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\n' && text[at] != '\r') continue;
    lines.push_back({begin, at});
    if (text.substr(at, 2) == "\r\n") ++at;
    begin = at + 1;
  }
  if (begin < text.size()) lines.push_back({begin, text.size()});
  return lines;
}

std::string_view lineText(std::string_view text, int line) {
  if (line < 1) return {};
  const auto isEnd = [](char c) { return c == '\n' || c == '\r'; };
  while (true) {
    const std::size_t end = std::ranges::find_if(text, isEnd) - text.begin();
    if (--line == 0) return text.substr(0, end);
    if (end == text.size()) return {};
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
}

std::string_view firstLines(std::string_view text, std::size_t lines) {
  const std::vector<Span> all = splitLines(text);
  return lines < all.size() ? text.substr(0, all[lines].begin) : text;
}

std::string withPlainLineEnds(std::string_view text) {
  std::string plain;
  for (const Span line : splitLines(text)) plain.append(line.in(text)) += '\n';
  return plain;
}

TextEdit blanking(std::string_view text, Span span) {
  std::string spaces(span.in(text));
  std::ranges::replace_if(spaces, [](char c) { return c != '\n' && c != '\r'; }, ' ');
  return {span, std::move(spaces)};
}

std::string_view lineEndOf(std::string_view text) {
  const std::size_t at = text.find_first_of("\r\n");
  if (at == std::string_view::npos || text[at] == '\n') return "\n";
  return text.substr(at, 2) == "\r\n" ? "\r\n" : "\r";
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

}  // namespace gridlens
