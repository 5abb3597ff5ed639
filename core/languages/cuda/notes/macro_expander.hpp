#pragma once

#include <string>

#include "core/languages/cuda/outline.hpp"

namespace gridlens::cuda {

/// Opens up the macros that hide an index or an access, such as `#define AT(r, c) a[(r) * n + (c)]`. One that stands
/// for a number keeps its name.
class MacroExpander {
 public:
  MacroExpander(const SourceFiles& sources, std::size_t file);

  /// Edits that expand the macros in these tokens of the file, and keep its lines.
  TextEdits expand(TokenRange range) const;
  /// Whether the name is a macro that is left alone and need not behave like one value.
  bool isOpaque(std::string_view name, std::size_t offset) const;

 private:
  struct Expansion {
    std::string text;
    std::size_t end;  // The token after the macro and its arguments.
  };

  bool isDefined(std::string_view name, std::size_t offset) const;
  bool standsForValue(std::string_view name, std::size_t depth = 0) const;
  std::optional<Expansion> expandAt(const Code& code, std::size_t at, std::size_t offset, const Names& active) const;
  std::string expandText(const std::string& text, std::size_t offset, const Names& active) const;

  const SourceFiles& m_sources;
  const SourceFile& m_file;
  std::map<std::string, std::size_t, std::less<>> m_definedAt;  // Offsets in the file.
  Names m_undefined;
};

}  // namespace gridlens::cuda
