#pragma once

#include <map>
#include <string>

#include "core/compiler/cpp_tokens.hpp"

namespace gridlens {

/// The macros that take arguments, through which a constant may be defined: `#define BLOCKS CEIL_DIV(N, 256)`.
class FunctionMacros {
 public:
  /// `words` are those of the #define after its '#'.
  void define(const std::vector<CppToken>& words);
  void undefine(std::string_view name) { m_macros.erase(std::string(name)); }
  bool has(std::string_view name) const { return m_macros.contains(name); }

  /// Calls that are malformed or never end are left as they are, for the reader of the text to refuse.
  std::string expand(const std::string& text) const;

 private:
  struct Macro {
    std::vector<std::string> parameters;
    std::vector<std::string> body;
  };

  bool expandFirstCall(std::string& text) const;

  std::map<std::string, Macro, std::less<>> m_macros;
};

}  // namespace gridlens
