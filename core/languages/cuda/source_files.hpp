#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/directives/experiment.hpp"
#include "core/languages/cuda/code.hpp"

namespace gridlens::cuda {

/// An #include of one of the user's own headers.
struct LocalInclude {
  Span name;             // With its quotes or angle brackets.
  std::size_t file = 0;  // An index into SourceFiles::files.
  int line = 0;
};

/// Where the header's name stands in an #include line, with its delimiters.
std::optional<Span> includedName(const CppToken& line);

struct SourceFile {
  std::string path;  // Absolute.
  std::string text;
  Code code;                         // Without preprocessor lines and what `#if 0` hides.
  std::vector<CppToken> directives;  // The preprocessor lines.
  std::vector<LocalInclude> includes;
};

/// Texts to take in place of local headers, by absolute path.
using HeaderTexts = std::map<std::string, std::string>;

/// The user's text, with its directive lines emptied, and the local headers that it reaches.
struct SourceFiles {
  /// Throws an Error if a header exists but cannot be read.
  explicit SourceFiles(const Source& source, const HeaderTexts& replaced = {});
  SourceFiles(const SourceFiles&) = delete;  // Tokens point into the texts.
  SourceFiles& operator=(const SourceFiles&) = delete;

  std::deque<SourceFile> files;  // The user's own comes first.
  Macros macros;
};

}  // namespace gridlens::cuda
