#include "core/compiler/name_usage.hpp"

#include "core/base/embedded.hpp"
#include "core/base/words.hpp"

namespace gridlens::syntax {

NameUsage::NameUsage(const Tree& tree) {
  for (const Macro& macro : tree.macroDefinitions) m_macroBodies.emplace(macro.name, macro.body);
}

void NameUsage::add(std::span<const CppToken> tokens) {
  // Not by recursion, since a chain of macros may be of any length.
  std::vector<std::string_view> bodies;
  for (read(tokens, bodies); !bodies.empty();) {
    const std::vector<CppToken> body = tokenizeCpp(bodies.back());
    bodies.pop_back();
    read(body, bodies);
  }
}

void NameUsage::read(std::span<const CppToken> tokens, std::vector<std::string_view>& macroBodies) {
  const auto word = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : std::string_view(); };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != CppToken::Kind::Identifier) continue;
    const std::string_view name = word(at);
    if (name == "std" && word(at - 1) == "namespace") m_qualifiedByStd.emplace("*");
    if (word(at - 1) == "::" && word(at - 2) == "std" && word(at - 4) != "cuda") m_qualifiedByStd.emplace(name);
    if (isAmong(word(at + 1), "< (") && !isAmong(word(at - 1), ":: . ->")) m_applied.emplace(name);
    if (!m_names.emplace(name).second) continue;
    for (auto [macro, end] = m_macroBodies.equal_range(name); macro != end; ++macro)
      macroBodies.push_back(macro->second);
  }
}

std::vector<std::string> NameUsage::standardHeaders() const {
  constexpr std::string_view kFolder = "resources/headers/";
  const bool opensStd = m_qualifiedByStd.contains("*");
  std::vector<std::string> headers;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with(kFolder) || !file.path.substr(kFolder.size()).starts_with("std/")) continue;
    // Each ends in a list of using-declarations.
    const std::vector<CppToken> tokens = tokenizeCpp(file.text.substr(file.text.find("namespace std")));
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      const std::string_view name = tokens[at].text;
      if (tokens[at + 1].text != ";" || !(m_qualifiedByStd.contains(name) || (opensStd && m_applied.contains(name))))
        continue;
      headers.emplace_back(file.path.substr(kFolder.size()));
      break;
    }
  }
  return headers;
}

}  // namespace gridlens::syntax
