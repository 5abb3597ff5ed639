#pragma once

#include <string_view>
#include <vector>

namespace gridlens::scenes {

/// The values are Scintilla style numbers.
enum class Syntax : char {
  Plain,
  Comment,
  Keyword,
  Cuda,
  BuiltIn,
  Number,
  String,
  Preprocessor,
  Directive,
  DirectiveWord
};

/// One entry for each byte of a text in any language that gridlens reads, or of a Fortran listing, which starts with "!
/// ".
std::vector<Syntax> highlight(std::string_view text);

}  // namespace gridlens::scenes
