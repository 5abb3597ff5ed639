#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gridlens {

/// The bytes [begin, end) of a UTF-8 text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  std::string_view in(std::string_view text) const { return text.substr(begin, size()); }
  bool operator==(const Span&) const = default;
};

struct TextEdit {
  Span span;
  std::string replacement;

  bool operator==(const TextEdit&) const = default;
};

/// Edits of one text. They do not overlap, and their spans all refer to the text before any of them.
using TextEdits = std::vector<TextEdit>;

std::string applyEdits(std::string_view text, TextEdits edits);

/// Each line without its end (LF, CRLF or CR). Line N is at index N - 1.
std::vector<Span> splitLines(std::string_view text);
/// The line with this number, counting from 1; empty if there is none.
std::string_view lineText(std::string_view text, int line);
/// The text up to the start of the line after so many.
std::string_view firstLines(std::string_view text, std::size_t lines);
/// With LF after each line.
std::string withPlainLineEnds(std::string_view text);
/// An edit that turns a span into spaces, and keeps its line ends.
TextEdit blanking(std::string_view text, Span span);
/// The first line end of the text, or "\n".
std::string_view lineEndOf(std::string_view text);
std::string_view trimmed(std::string_view text);

}  // namespace gridlens
