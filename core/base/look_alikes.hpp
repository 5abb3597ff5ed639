#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gridlens {

/// A character that slides, PDFs and word processors put in place of what a compiler reads.
struct LookAlike {
  std::size_t offset = 0;
  std::string description;  // "a curly quote; type a straight one (\")"

  std::string message() const { return "this is " + description; }
};

/// The first one in the text.
std::optional<LookAlike> findLookAlike(std::string_view text);

/// A message of GCC's or Python's about such a character, in our words. Any other stays as it is.
std::string withLookAlikeNamed(const std::string& message);

}  // namespace gridlens
