#include "core/languages/cuda/source_files.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/limits.hpp"
#include "core/platform/files.hpp"

namespace gridlens::cuda {
namespace {

namespace fs = std::filesystem;

std::string absolutePath(const fs::path& path) {
  std::error_code failure;
  const fs::path absolute = fs::absolute(path, failure);
  return (failure ? path : absolute).lexically_normal();
}

/// NVRTC does not count a lone CR as a line end, and would stop silently at a NUL.
std::string forCompiler(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
    if (text[at] == '\0') text[at] = '\1';
  }
  return text;
}

/// Follows #if just far enough to keep the brackets of the code balanced and the host's arms out.
class Conditions {
 public:
  bool hidden() const { return !m_open.empty() && (m_open.back().hidden || m_open.back().isInHidden); }

  void pass(const CppToken& token) { m_depth += isAmong(token.text, "( {") - isAmong(token.text, ") }"); }

  void follow(const Code& directive) {
    if (isAmong(directive[0], "if ifdef ifndef")) {
      const std::optional<bool> known = valueOf(directive);
      m_open.push_back({m_depth, known == false, known == true, hidden()});
    } else if (!m_open.empty() && isAmong(directive[0], "else elif")) {
      // Where one arm opens a bracket, the others open the same one again.
      m_open.back().hidden = m_open.back().isDecided || m_depth != m_open.back().depth;
    } else if (!m_open.empty() && directive[0] == "endif") {
      m_open.pop_back();
    }
  }

 private:
  struct Group {
    int depth;
    bool hidden;
    bool isDecided;  // The first arm is certainly taken.
    bool isInHidden;
  };

  /// For the conditions that are the same in every device compile.
  static std::optional<bool> valueOf(const Code& directive) {
    std::string condition;
    for (const CppToken& token : directive.tokens) {
      if (!isAmong(token.text, "( )"))
        condition += isAmong(token.text, "__CUDA_ARCH__ __CUDACC__") ? "CUDA" : token.text;
    }
    if (isAmong(condition, "if0 ifndefCUDA if!definedCUDA")) return false;
    return isAmong(condition, "if1 ifdefCUDA ifdefinedCUDA") ? std::optional(true) : std::nullopt;
  }
  std::vector<Group> m_open;
  int m_depth = 0;
};

/// Whoever reads a bracket looks for its end, so deep ones would cost the square of their number.
void checkNesting(const Code& code, const std::string& file) {
  constexpr int kAnglesPerLevel = 10;  // Most are comparisons, which nothing closes.
  int depth = 0;
  int angles = 0;  // Those open in this statement.
  for (const CppToken& token : code.tokens) {
    if (token.text.size() != 1) continue;
    angles = isAmong(token.text, "; { }") ? 0 : std::max(0, angles + (token.text == "<") - (token.text == ">"));
    depth = std::max(0, depth + isAmong(token.text, "( [ {") - isAmong(token.text, ") ] }"));
    if (std::max(depth, angles / kAnglesPerLevel) > limits().nesting)
      throw Error(tooDeepText("this code"), file, token.line);
  }
}

void tokenize(SourceFile& file) {
  Conditions conditions;
  for (const CppToken& token : tokenizeCpp(file.text)) {
    if (token.kind == CppToken::Kind::Preprocessor) {
      conditions.follow(readDirective(token));
      file.directives.push_back(token);
    } else if (!conditions.hidden()) {
      conditions.pass(token);
      file.code.tokens.push_back(token);
    }
  }
}

std::optional<std::string> findHeader(std::string_view delimited, const SourceFile& from, const Source& source) {
  std::vector<fs::path> folders(source.includeFolders.begin(), source.includeFolders.end());
  if (delimited.front() == '"') folders.insert(folders.begin(), fs::path(from.path).parent_path());
  for (const fs::path& folder : folders) {
    const fs::path candidate = folder / delimited.substr(1, delimited.size() - 2);
    std::error_code ignored;
    // Build commands often name the toolkit's own folder, whose headers need none of our treatment.
    if (fs::is_regular_file(candidate, ignored) && !fs::exists(folder / "cuda_runtime_api.h", ignored)) {
      return absolutePath(candidate);
    }
  }
  return {};
}

}  // namespace

std::optional<Span> includedName(const CppToken& line) {
  const Code directive = readDirective(line);
  if (directive[0] != "include" || directive.size() < 2) return {};
  const std::size_t open = directive.tokens[1].offset + 1;
  const std::size_t close = line.text.find(line.text[open] == '<' ? '>' : '"', open + 1);
  if (close == std::string_view::npos || (line.text[open] != '<' && line.text[open] != '"')) return {};
  return Span{line.offset + open, line.offset + close + 1};
}

SourceFiles::SourceFiles(const Source& source, const HeaderTexts& replaced) {
  for (std::string define : source.defines) {
    if (const std::size_t sign = define.find('='); sign != std::string::npos) define[sign] = ' ';
    const std::string line = "define " + define;
    addMacro(macros, {tokenizeCpp(line)});
  }
  files.push_back(
      {absolutePath(source.file.empty() ? "untitled.cu" : source.file), forCompiler(blankDirectives(source.text))});
  // Headers join the list while it is walked.
  for (std::size_t next = 0; next < files.size();) {
    SourceFile& file = files[next++];
    tokenize(file);
    checkNesting(file.code, next == 1 ? source.file : file.path);
    for (const CppToken& line : file.directives) {
      const Code directive = readDirective(line);
      addMacro(macros, directive);
      const auto name = includedName(line);
      const auto path = name ? findHeader(name->in(file.text), file, source) : std::nullopt;
      if (!path) continue;
      const std::size_t index = std::ranges::find(files, *path, &SourceFile::path) - files.begin();
      if (index == files.size()) {
        const auto given = replaced.find(*path);
        files.push_back({*path, given != replaced.end() ? given->second : forCompiler(readTextFile(*path).text)});
      }
      file.includes.push_back({*name, index, line.line});
    }
  }
}

}  // namespace gridlens::cuda
