#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>

#include "app/worker/parser/clang.hpp"
#include "core/compiler/cpp_tokens.hpp"

namespace gridlens::worker {

/// Where Clang finds the stand-in headers, which are in memory.
inline constexpr std::string_view kStandInFolder = "/gridlens/include/";
/// Holds ParseRequest::defines.
inline constexpr std::string_view kDefinesFile = "/gridlens/include/command-line.h";

/// The user's files of a translation unit, and what the preprocessor did in them.
class UserFiles {
 public:
  UserFiles(CXTranslationUnit unit, const std::string& source, const std::vector<CXCursor>& topLevel);

  std::vector<syntax::File> files;
  std::vector<syntax::Macro> macros;

  bool holds(CXCursor cursor) const;
  /// Gives the node its file, span, line and isWritten.
  void place(CXCursor cursor, syntax::Node& node) const;
  bool startsWithMacro(const syntax::Node& node) const { return m_macroUses[node.file].contains(node.span.begin); }
  bool endsWithMacro(const syntax::Node& node) const { return m_macroEnds[node.file].contains(node.span.end); }
  /// The tokens from an offset to the end of the file, without comments and preprocessor lines.
  std::span<const CppToken> tokensFrom(std::size_t file, std::size_t offset) const;
  /// The token that starts at or after an offset, or some tokens away from that. Empty outside the file.
  CppToken tokenNear(std::size_t file, std::size_t offset, int steps = 0) const;

 private:
  bool spansArguments(const syntax::Node& node) const;
  std::optional<std::size_t> indexOf(CXFile file) const;
  std::optional<std::size_t> add(CXFile file);
  void addInclude(CXCursor directive);
  void addMacro(CXCursor definition);
  void findSkipped(std::size_t file);
  void markUndefinedMacros();

  CXTranslationUnit m_unit;
  std::map<CXFile, std::size_t> m_indices;
  std::vector<CXFile> m_handles;
  std::vector<std::vector<CppToken>> m_tokens;
  std::vector<std::map<std::size_t, std::size_t>> m_macroUses;  // For each file, from begin to end.
  std::vector<std::set<std::size_t>> m_macroEnds;
};

}  // namespace gridlens::worker
