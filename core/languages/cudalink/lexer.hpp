#pragma once

#include <string>
#include <vector>

#include "core/languages/cudalink/term.hpp"

namespace gridlens::cudalink {

struct Token {
  enum class Kind { Value, Operator, Comment, End };
  Kind kind = Kind::End;
  std::string_view spelling;  // Of an operator, in ASCII.
  Term value;                 // A number, a string or a symbol. Patterns and slots (`x_Integer`, `#1`) are symbols.
  Span span;
  int line = 1;
  int column = 1;
  bool startsLine = false;
};

/// Ends with an End token. A notebook's `In[1]:=` labels and `Out[1]=` paragraphs are comments. Throws Error.
std::vector<Token> tokenize(std::string_view text, const std::string& file);

}  // namespace gridlens::cudalink
