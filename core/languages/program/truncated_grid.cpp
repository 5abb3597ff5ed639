#include "core/languages/program/truncated_grid.hpp"

#include <fmt/core.h>

#include "core/base/words.hpp"
#include "core/languages/cuda/code.hpp"

namespace gridlens::program {
namespace {

using cuda::Code;
using cuda::TokenRange;

constexpr int kDeepestDefinition = 4;

/// `at` is where a name is declared: whether its type is an integer or a dim3. Nothing if it is not declared there.
std::optional<bool> declaresInteger(const Code& code, std::size_t at) {
  if (!isAmong(code[at + 1], "= ( { , ; )")) return {};
  if (code[at - 1] == ",") {
    // A later name of `int rows = 4, columns = 8;`.
    std::size_t start = at;
    while (start > 0 && !isAmong(code[start - 1], "; { }")) --start;
    std::size_t next = start;
    while (next < at) next = code.after(next);
    if (next != at) return {};
    for (at = start; code.isName(at + 1);) ++at;
    if (at == start) return {};
  }
  if (!code.isName(at - 1) || isAmong(code[at - 1], "return else do")) return {};
  return isAmong(code[at - 1], "int unsigned long short size_t uint int32_t uint32_t int64_t uint64_t dim3");
}

class GridReader {
 public:
  explicit GridReader(std::string_view source) : m_code{tokenizeCpp(source)} {
    for (const CppToken& token : m_code.tokens)
      if (token.kind == CppToken::Kind::Preprocessor) cuda::addMacro(m_macros, cuda::readDirective(token));
    std::erase_if(m_code.tokens, [](const CppToken& token) { return token.kind == CppToken::Kind::Preprocessor; });
  }

  std::optional<Finding> read(int line) const {
    for (std::size_t open = 1; open < m_code.size(); ++open) {
      if (m_code[open] != "<<<" || m_code.tokens[open - 1].line > line) continue;
      if (m_code.tokens[endOf(open, ";") - 1].line < line) continue;
      return search({open + 1, endOf(open, ", ;")}, 0);
    }
    return {};
  }

 private:
  std::size_t endOf(std::size_t at, std::string_view stops) const {
    while (at < m_code.size() && !isAmong(m_code[at], stops)) at = m_code.after(at);
    return std::min(at, m_code.size());
  }

  std::optional<Finding> search(TokenRange range, int depth) const {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (!m_code.isName(at) || isAmong(m_code[at - 1], ". ->")) continue;
      std::optional<Finding> found;
      if (isAmong(m_code[at], "ceil ceilf") && m_code[at + 1] == "(")
        found = judge(m_code.inside(at + 1));
      else if (m_code[at + 1] != "(" && depth < kDeepestDefinition)
        found = searchDefinitions(at, depth + 1);
      if (found) return found;
    }
    return {};
  }

  /// The last value given to the variable, and those given to its members since.
  std::optional<Finding> searchDefinitions(std::size_t use, int depth) const {
    for (std::size_t at = use; at-- > 1;) {
      if (m_code[at] != m_code[use] || isAmong(m_code[at - 1], ". ->")) continue;
      const bool setsMember = m_code[at + 1] == "." && m_code[at + 3] == "=";
      if (!setsMember && m_code[at + 1] != "=" && !declaresInteger(m_code, at).has_value()) continue;
      auto found = search({at + 1, endOf(at, ", ; )")}, depth);
      if (found || !setsMember) return found;
    }
    return {};
  }

  std::optional<Finding> judge(TokenRange quotient) const {
    const std::size_t slash = endOf(quotient.begin, "/ )");
    if (slash >= quotient.end || !isInteger(m_code, quotient, quotient.begin, 0)) return {};
    const std::string numerator = m_code.spell({quotient.begin, slash});
    const std::string denominator = m_code.spell({slash + 1, quotient.end});
    return Finding{.kind = FindingKind::TruncatedGrid,
                   .severity = Severity::Warning,
                   .line = m_code.tokens[slash].line,
                   .message = fmt::format("The grid takes ceil of {} / {}, but dividing integers has already rounded "
                                          "down, which is enough only where it divides evenly.",
                                          numerator, denominator),
                   .hint = fmt::format("Round up in integers: ({0} + {1} - 1) / {1}.", numerator, denominator)};
  }

  /// Names are looked up above the token `place` of the program.
  bool isInteger(const Code& code, TokenRange range, std::size_t place, int depth) const {
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (code.tokens[at].kind == CppToken::Kind::Number) {
        if (code[at].find_first_of(".eE") != std::string_view::npos) return false;
      } else if (code.isName(at) && code[at - 1] != "." && !namesInteger(code[at], place, depth)) {
        return false;
      }
    }
    return true;
  }

  bool namesInteger(std::string_view name, std::size_t place, int depth) const {
    if (const auto macro = m_macros.find(name); macro != m_macros.end()) {
      const Code body{tokenizeCpp(macro->second.body)};
      return depth < kDeepestDefinition && isInteger(body, {0, body.size()}, place, depth + 1);
    }
    for (std::size_t at = place; at-- > 1;)
      if (const auto answer = m_code[at] == name ? declaresInteger(m_code, at) : std::nullopt) return *answer;
    return false;
  }

  Code m_code;
  cuda::Macros m_macros;
};

}  // namespace

std::optional<Finding> findTruncatedGrid(std::string_view source, int line) { return GridReader(source).read(line); }

}  // namespace gridlens::program
