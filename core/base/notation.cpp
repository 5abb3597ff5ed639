#include "core/base/notation.hpp"

#include <algorithm>
#include <charconv>

namespace gridlens {
namespace {

void skipSpace(std::string_view& text) { text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size())); }

bool accept(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  skipSpace(text);
  return true;
}

}  // namespace

std::optional<Dim3> parseDim3(std::string_view text, std::uint64_t missing) {
  skipSpace(text);
  const bool named = accept(text, "dim3");
  const std::string_view closer = accept(text, "(") ? ")" : accept(text, "{") ? "}" : accept(text, "[") ? "]" : "";
  if (named && closer.empty()) return std::nullopt;

  Dim3 tuple{missing, missing, missing};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), tuple[axis]);
    if (error != std::errc{}) return std::nullopt;
    text.remove_prefix(end - text.data());
    skipSpace(text);
    const bool comma = accept(text, ",");  // Python writes "(32,)".
    if (std::string_view rest = text; accept(rest, closer) && rest.empty()) return tuple;
    if (!comma && !accept(text, "x") && !accept(text, "X")) accept(text, "×");
  }
  return std::nullopt;
}

std::string cudaText(const Dim3& size) {
  std::string text = std::to_string(size.x);
  for (int axis = 1; axis < rankOf(size); ++axis) text += ", " + std::to_string(size[axis]);
  return rankOf(size) == 1 ? text : "dim3(" + text + ")";
}

}  // namespace gridlens
