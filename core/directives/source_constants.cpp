#include "core/directives/source_constants.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/words.hpp"
#include "core/directives/formula.hpp"
#include "core/directives/function_macros.hpp"
#include "core/directives/language.hpp"
#include "core/directives/parser.hpp"
#include "core/directives/python_text.hpp"
#include "core/platform/files.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;
using Kind = CppToken::Kind;
using Tokens = std::vector<CppToken>;

/// Reads the constants among the declarations of one file, after the preprocessor has chosen its lines.
class DeclarationReader {
 public:
  DeclarationReader(std::string_view text, const Tokens& code, bool isMain, SourceConstants& found)
      : m_text(text), m_code(code), m_isMain(isMain), m_found(found) {}

  void read() {
    std::size_t start = 0;
    for (std::size_t at = 0; at < m_code.size(); ++at) {
      const std::string_view text = m_code[at].text;
      const std::string_view first = m_code[start].text;
      if (text == "{" && (first == "namespace" || (first == "extern" && at == start + 2))) {
        m_scopes.push_back(first == "namespace" && at > start + 1 ? std::string(textOf(start + 1, at)) + "::" : "");
        start = at + 1;
      } else if (text == "}" || text == ";") {
        if (text == ";" && (first == "typedef" || first == "using")) alias(start, at);
        if (text == ";") variables(start, at);
        if (text == "}" && !m_scopes.empty()) m_scopes.pop_back();
        start = at + 1;
      } else if (text == "{" || text == "(" || text == "[") {
        const std::size_t close = closingToken(m_code, at);
        if (text == "{" && first == "enum") enumerators(at + 1, close);
        at = close;
        // A function's body has no semicolon after it.
        if (text == "{" && word(at + 1) != ";" && word(at + 1) != ",") start = at + 1;
      }
    }
  }

 private:
  std::string_view word(std::size_t at) const { return at < m_code.size() ? m_code[at].text : ""; }
  Span spanOf(std::size_t begin, std::size_t end) const { return {m_code[begin].offset, m_code[end - 1].end()}; }
  std::string_view textOf(std::size_t begin, std::size_t end) const { return spanOf(begin, end).in(m_text); }

  std::size_t nextComma(std::size_t at, std::size_t end) const {
    for (; at < end && word(at) != ","; ++at)
      if (word(at) == "(" || word(at) == "{" || word(at) == "[") at = closingToken(m_code, at);
    return std::min(at, end);
  }

  SourceConstant written(std::size_t begin, std::size_t end, const std::string& type) const {
    return {false, type, std::string(textOf(begin, end)), m_isMain ? std::optional(spanOf(begin, end)) : std::nullopt,
            m_isMain ? m_code[begin].line : 0};
  }

  void add(std::string_view name, const SourceConstant& constant) {
    std::string scope;
    for (const std::string& part : m_scopes) scope += part;
    m_found.emplace(scope + std::string(name), constant);
    m_found.emplace(name, constant);
  }

  void alias(std::size_t begin, std::size_t end) {
    if (end < begin + 3) return;
    if (word(begin) == "typedef")
      m_aliases[std::string(word(end - 1))] = resolved(textOf(begin + 1, end - 1));
    else if (word(begin + 2) == "=" && end > begin + 3)
      m_aliases[std::string(word(begin + 1))] = resolved(textOf(begin + 3, end));
  }

  /// The type behind a typedef or a macro.
  std::string resolved(std::string_view type) const {
    if (const auto macro = m_found.find(type); macro != m_found.end() && macro->second.isMacro)
      type = macro->second.text;
    const auto found = m_aliases.find(type);
    return found == m_aliases.end() ? std::string(type) : found->second;
  }

  void variables(std::size_t at, std::size_t end) {
    constexpr auto kIgnored =
        std::to_array<std::string_view>({"static", "inline", "__device__", "__constant__", "std", "::"});
    bool isConstant = false;
    std::string type;
    for (; at + 1 < end && word(at + 1) != "=" && word(at + 1) != "(" && word(at + 1) != "{"; ++at) {
      if (word(at) == "const" || word(at) == "constexpr")
        isConstant = true;
      else if (std::ranges::count(kIgnored, word(at)) == 0)
        appendListed(type, std::string(word(at)), " ");
    }
    type = resolved(type);
    if (!isConstant || (type != "auto" && type != "dim3" && !elementTypeNamed(type))) return;
    for (std::size_t stop = 0; at + 2 < end; at = stop + 1) {
      stop = nextComma(at, end);
      const std::size_t value = word(at + 1) == "=" ? at + 2 : at + 1;
      const std::size_t braces = word(value) == "{" && type != "dim3" ? 1 : 0;
      if (m_code[at].kind == Kind::Identifier && value + 2 * braces < stop)
        add(word(at), written(value + braces, stop - braces, type == "auto" ? "" : type));
    }
  }

  void enumerators(std::size_t at, std::size_t end) {
    std::string next = "0";
    for (std::size_t stop = 0; at < end; at = stop + 1) {
      stop = nextComma(at, end);
      add(word(at), word(at + 1) == "=" && at + 2 < stop ? written(at + 2, stop, "") : SourceConstant{false, "", next});
      next = std::string(word(at)) + " + 1";
    }
  }

  std::string_view m_text;
  const Tokens& m_code;
  bool m_isMain;
  SourceConstants& m_found;
  std::vector<std::string> m_scopes;
  std::map<std::string, std::string, std::less<>> m_aliases;
};

/// As much of a preprocessor as it takes to know which definitions count.
class Scanner {
 public:
  Scanner(const std::vector<std::string>& defines, const std::vector<std::string>& includeFolders)
      : m_includeFolders(includeFolders) {
    for (const auto& [name, text] : {std::pair{"__CUDACC__", "1"}, {"__CUDA_ARCH__", "900"}, {"__cplusplus", "202002"}})
      m_found[name] = {true, "", text};
    for (const std::string& define : defines) {
      const std::size_t equals = define.find('=');
      m_found[define.substr(0, equals)] = {true, "", equals == std::string::npos ? "1" : define.substr(equals + 1)};
    }
  }

  void scan(std::string_view text, const fs::path& file, bool isMain) {
    std::vector<Branch> branches;
    Tokens code;
    for (const CppToken& token : tokenizeCpp(text)) {
      const bool live = branches.empty() || branches.back() == Branch::Taken;
      if (token.kind != Kind::Preprocessor) {
        if (live) code.push_back(token);
        continue;
      }
      const Tokens words = tokenizeCpp(token.text.substr(1));
      if (words.empty() || chooseBranch(words, live, branches) || !live || words.size() < 2) continue;
      if (words[0].text == "define") define(token, words, isMain);
      if (words[0].text == "include") include(words[1].text, file);
      if (words[0].text == "undef") {
        m_found.erase(std::string(words[1].text));
        m_functionMacros.undefine(words[1].text);
      }
    }
    DeclarationReader(text, code, isMain, m_found).read();
  }

  SourceConstants take() {
    for (auto& [name, constant] : m_found) constant.text = m_functionMacros.expand(constant.text);
    return std::move(m_found);
  }

 private:
  enum class Branch { Waiting, Taken, Done };

  bool chooseBranch(const Tokens& words, bool live, std::vector<Branch>& branches) const {
    const std::string_view keyword = words[0].text;
    if (keyword == "if" || keyword == "ifdef" || keyword == "ifndef") {
      branches.push_back(live ? Branch::Waiting : Branch::Done);
    } else if (branches.empty() || (keyword != "elif" && keyword != "else" && keyword != "endif")) {
      return false;
    }
    if (keyword == "endif")
      branches.pop_back();
    else if (branches.back() != Branch::Waiting)
      branches.back() = Branch::Done;
    else if (keyword == "else" || holds(words))
      branches.back() = Branch::Taken;
    return true;
  }

  bool isDefined(std::string_view name) const {
    const auto found = m_found.find(name);
    return (found != m_found.end() && found->second.isMacro) || m_functionMacros.has(name);
  }

  bool holds(const Tokens& words) const {
    if (words.size() < 2) return false;
    if (words[0].text.ends_with("def")) return isDefined(words[1].text) == (words[0].text == "ifdef");
    std::string condition;
    bool asksDefined = false;
    for (const CppToken& word : std::span(words).subspan(1)) {
      const bool answers = asksDefined && word.kind == Kind::Identifier;
      asksDefined = word.text == "defined" || (asksDefined && !answers);
      if (word.text != "defined")
        condition += std::string(!answers ? word.text : isDefined(word.text) ? "1" : "0") + " ";
    }
    try {
      const Names unknown{[](const Expr& name) { return Value(std::int64_t{name.name == "true" ? 1 : 0}); }};
      return integerOf(evaluate(parseExpression(condition, &m_found), unknown), 0) != 0;
    } catch (const ExpressionError&) {
      return false;
    }
  }

  void define(const CppToken& line, const Tokens& words, bool isMain) {
    const std::string name(words[1].text);
    const bool hasBody = words.size() > 2;
    if (hasBody && words[2].text == "(" && words[2].offset == words[1].end()) {
      m_functionMacros.define(words);
      return;
    }
    const Span body{1 + (hasBody ? words[2].offset : words[1].end()), 1 + words.back().end()};
    SourceConstant& macro = m_found[name] = {true, "", std::string(body.in(line.text))};
    if (!isMain) return;
    macro.span = {line.offset + body.begin, line.offset + body.end};
    macro.line = line.line;
  }

  void include(std::string_view quoted, const fs::path& includer) {
    if (quoted.size() < 3 || quoted.front() != '"') return;
    std::vector<fs::path> folders{includer.parent_path()};
    folders.insert(folders.end(), m_includeFolders.begin(), m_includeFolders.end());
    for (const fs::path& folder : folders) {
      std::error_code missing;
      const fs::path header = fs::canonical(folder / quoted.substr(1, quoted.size() - 2), missing);
      if (missing || !fs::is_regular_file(header, missing)) continue;
      if (!m_included.insert(header).second) return;
      try {
        scan(readTextFile(header).text, header, false);
      } catch (const Error&) {
        continue;
      }
      return;
    }
  }

  const std::vector<std::string>& m_includeFolders;
  SourceConstants m_found;
  FunctionMacros m_functionMacros;
  std::set<fs::path> m_included;
};

}  // namespace

SourceConstants findSourceConstants(std::string_view text, const std::string& file,
                                    const std::vector<std::string>& defines,
                                    const std::vector<std::string>& includeFolders) {
  if (dialectOf(languageOf(file, text)) == Dialect::Python) return findPythonConstants(text);
  Scanner scanner(defines, includeFolders);
  scanner.scan(text, file, true);
  return scanner.take();
}

}  // namespace gridlens
