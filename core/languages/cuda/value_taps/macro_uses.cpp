#include "core/languages/cuda/value_taps/macro_uses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include "core/base/words.hpp"
#include "core/compiler/cpp_tokens.hpp"

namespace gridlens::cuda {
namespace {

/// libclang gives no preprocessed text. So it gets a source of the user's #define lines with each use between them as
/// `auto use3 = QUOTE(AT(y, x));`, and the string that it reads there is the expansion.
class MacroQuoter {
 public:
  MacroQuoter(const syntax::Tree& tree, const std::vector<const syntax::Node*>& functions)
      : m_tree(tree), m_functions(functions) {
    m_pastes = std::ranges::any_of(tree.macros,
                                   [](const auto& macro) { return macro.second.body.find("##") != std::string::npos; });
  }

  std::vector<TextEdits> edits(const std::string& defines, const std::stop_token& stop) {
    for (const CppToken& line : tokenizeCpp(defines)) addDirective(line.text);
    addFile(0);
    std::vector<TextEdits> edits(m_tree.files.size());
    if (m_uses.empty()) return edits;

    // `assert` and NULL are NVRTC's to expand.
    std::string text;
    for (const std::string& word : m_words) text += "#undef " + word + '\n';
    text += "#define GRIDLENS_STRING(...) #__VA_ARGS__\n#define GRIDLENS_QUOTE(...) GRIDLENS_STRING(__VA_ARGS__)\n";
    const auto quoted = syntax::parse({.text = text + m_text}, stop);
    for (const syntax::Node* variable : quoted->root().childrenOf(syntax::Kind::Variable)) {
      const syntax::Node* string = variable->part(syntax::Role::Initializer);
      const auto use = m_uses.find(variable->name);
      if (string == nullptr || use == m_uses.end() || !string->is(syntax::Kind::Literal)) continue;
      std::string expansion;
      std::istringstream(string->name) >> std::quoted(expansion);
      // A macro that mentions itself would be expanded once more.
      const auto isMacro = [&](const CppToken& token) { return m_expanded.contains(token.text); };
      if (std::ranges::any_of(tokenizeCpp(expansion), isMacro)) continue;
      const auto& [file, span] = use->second;
      const std::string lineEnds(std::ranges::count(span.in(m_tree.files[file].text), '\n'), '\n');
      edits[file].push_back({span, fmt::format(" {} {}", expansion, lineEnds)});
    }
    return edits;
  }

 private:
  void addFile(std::size_t number) {
    if (!m_filesRead.insert(number).second) return;
    const syntax::File& file = m_tree.files[number];
    std::vector<CppToken> tokens = tokenizeCpp(file.text);
    std::erase_if(tokens, [&](const CppToken& token) {
      return std::ranges::any_of(file.skipped, [&](Span skipped) { return overlap(skipped, token.span()); });
    });
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].kind == CppToken::Kind::Preprocessor) {
        addDirective(tokens[at].text);
        for (const syntax::Include& include : file.includes)
          if (include.file && overlap(include.span, tokens[at].span())) addFile(*include.file);
      } else if (m_expanded.contains(tokens[at].text)) {
        const std::size_t last =
            at + 1 < tokens.size() && tokens[at + 1].text == "(" ? closingToken(tokens, at + 1) : at;
        if (last < tokens.size() && addUse(number, std::span(tokens).subspan(at, last + 1 - at))) at = last;
      }
    }
  }

  void addDirective(std::string_view line) {
    const std::vector<CppToken> words = tokenizeCpp(line.substr(1));
    if (words.size() < 2 || (!isAmong(words[0].text, "define undef") && !words[1].text.ends_with("_macro"))) return;
    const std::string name(words[1].text);
    m_numbers.erase(name);
    if (words[0].text == "define") (standsForNumber(words) ? m_numbers : m_expanded).insert(name);
    // `##` needs the digits.
    m_text += '#' + (m_numbers.contains(name) && !m_pastes ? "undef " + name : spelled(words)) + '\n';
  }

  /// `8` or `(TILE * 2)`. Not `4 + 1`, whose operator mixes with those around it: that may be the mistake to explain.
  bool standsForNumber(const std::vector<CppToken>& words) const {
    if (words.size() < 3 || words[2].offset == words[1].end()) return false;
    const std::size_t last = words[2].text == "(" ? closingToken(words, 2) : 2;
    return last + 1 == words.size() && std::all_of(words.begin() + 2, words.end(), [&](const CppToken& token) {
             return token.kind == CppToken::Kind::Number || m_numbers.contains(token.text) ||
                    (token.kind == CppToken::Kind::Punctuation && last > 2);
           });
  }

  bool addUse(std::size_t file, std::span<const CppToken> tokens) {
    const Span span{tokens.front().offset, tokens.back().end()};
    // A header that is included twice may give two functions one text, with other macros in force.
    const auto holdsIt = [&](const syntax::Node* each) { return each->file == file && overlap(each->span, span); };
    if (std::ranges::count_if(m_functions, holdsIt) != 1 ||
        std::ranges::count(tokens, CppToken::Kind::Preprocessor, &CppToken::kind) != 0)
      return false;
    const std::string name = fmt::format("gridlensUse{}", m_uses.size());
    m_text += fmt::format("auto {} = GRIDLENS_QUOTE({});\n", name, spelled(tokens));
    m_uses[name] = {file, span};
    return true;
  }

  /// On one line. A sign is kept apart from a name, or `-x` with `-i` for x would come back as `--i`.
  std::string spelled(std::span<const CppToken> tokens) {
    std::string text;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const bool isName = tokens[at].kind == CppToken::Kind::Identifier;
      if (isName) m_words.emplace(tokens[at].text);
      const bool isApart =
          at > 0 && (tokens[at - 1].end() < tokens[at].offset || (isName && isAmong(tokens[at - 1].text, "+ - & /")));
      text.append(isApart ? " " : "").append(tokens[at].text);
    }
    return text;
  }

  static bool overlap(Span a, Span b) { return a.begin < b.end && b.begin < a.end; }

  const syntax::Tree& m_tree;
  const std::vector<const syntax::Node*>& m_functions;
  bool m_pastes;
  std::set<std::size_t> m_filesRead;
  std::set<std::string, std::less<>> m_numbers;   // Macros that keep their names.
  std::set<std::string, std::less<>> m_expanded;  // The others.
  std::set<std::string> m_words;                  // All names in m_text.
  std::string m_text;
  std::map<std::string, std::pair<std::size_t, Span>> m_uses;  // File and place, by the name of the variable.
};

}  // namespace

std::vector<TextEdits> expandMacros(const syntax::Input& input, const syntax::Tree& tree,
                                    const std::vector<const syntax::Node*>& functions, const std::stop_token& stop) {
  return MacroQuoter(tree, functions).edits(syntax::ownDefines(input), stop);
}

}  // namespace gridlens::cuda
