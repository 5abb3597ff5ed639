#include "core/directives/function_macros.hpp"

#include <algorithm>

namespace gridlens {
namespace {

constexpr int kMostCalls = 200;
constexpr std::size_t kLongestText = 1 << 14;

/// What the commas separate between the parenthesis at `open` and the one at `close`.
std::vector<std::string> listed(const std::vector<CppToken>& tokens, std::size_t open, std::size_t close) {
  std::vector<std::string> items(close > open + 1 ? 1 : 0);
  int depth = 0;
  for (std::size_t at = open + 1; at < close; ++at) {
    const std::string_view word = tokens[at].text;
    depth += word == "(" ? 1 : word == ")" ? -1 : 0;
    if (word == "," && depth == 0)
      items.emplace_back();
    else
      items.back().append(items.back().empty() ? "" : " ").append(word);
  }
  return items;
}

}  // namespace

void FunctionMacros::define(const std::vector<CppToken>& words) {
  const std::size_t close = closingToken(words, 2);
  Macro macro{.parameters = listed(words, 2, close)};
  for (std::size_t at = close + 1; at < words.size(); ++at) macro.body.emplace_back(words[at].text);
  m_macros[std::string(words[1].text)] = std::move(macro);
}

std::string FunctionMacros::expand(const std::string& text) const {
  std::string expanded = text;
  for (int calls = 0; calls < kMostCalls && expanded.size() < kLongestText; ++calls)
    if (!expandFirstCall(expanded)) return expanded;
  return text;
}

bool FunctionMacros::expandFirstCall(std::string& text) const {
  const std::vector<CppToken> tokens = tokenizeCpp(text);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const auto found = m_macros.find(tokens[at].text);
    if (found == m_macros.end() || tokens[at + 1].text != "(") continue;
    const auto& [parameters, body] = found->second;
    const std::size_t close = closingToken(tokens, at + 1);
    const std::vector<std::string> arguments = listed(tokens, at + 1, close);
    if (close == tokens.size() || arguments.size() != parameters.size()) continue;
    std::string result;
    for (const std::string& word : body) {
      const auto parameter = std::ranges::find(parameters, word);
      result += (parameter == parameters.end() ? word : arguments[parameter - parameters.begin()]) + ' ';
    }
    text.replace(tokens[at].offset, tokens[close].end() - tokens[at].offset, result);
    return true;
  }
  return false;
}

}  // namespace gridlens
