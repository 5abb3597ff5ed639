#include "core/languages/cuda/code.hpp"

#include <algorithm>

#include "core/base/words.hpp"

namespace gridlens::cuda {

bool isQualifier(std::string_view word) {
  return isAmong(word,
                 "const volatile static extern constexpr inline register typename struct class union enum __restrict "
                 "__restrict__ __shared__ __constant__ __device__ __managed__ __grid_constant__");
}

bool isTypeWord(std::string_view word) {
  return isAmong(word, "void bool char short int long signed unsigned float double auto");
}

std::optional<std::size_t> Code::afterAngles(std::size_t open) const {
  int depth = 0;
  for (std::size_t at = open; at < size() && !isAmong((*this)[at], "; { } ) ]"); at = after(at)) {
    const std::string_view text = (*this)[at];
    if (text == "<") ++depth;
    if (isAmong(text, "> >> >>>")) depth -= static_cast<int>(text.size());
    if (depth <= 0) return at + 1;
  }
  return {};
}

bool Code::has(TokenRange range, std::string_view words) const {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (isAmong((*this)[at], words)) return true;
  }
  return false;
}

std::vector<TokenRange> Code::split(TokenRange range) const {
  std::vector<TokenRange> parts;
  std::size_t begin = range.begin;
  for (std::size_t at = begin; at < range.end;) {
    if ((*this)[at] == ",") {
      parts.push_back({begin, at});
      begin = at + 1;
    }
    at = (*this)[at] == "<" && isName(at - 1) ? afterAngles(at).value_or(at + 1) : after(at);
  }
  if (begin < range.end) parts.push_back({begin, range.end});
  return parts;
}

std::string Code::spell(TokenRange range) const {
  std::string text;
  for (std::size_t at = range.begin; at < std::min(range.end, size()); ++at) {
    if (at > range.begin && tokens[at].offset != tokens[at - 1].end()) text += ' ';
    text += tokens[at].text;
  }
  return text;
}

bool isAttributeWord(std::string_view word) {
  return isAmong(word,
                 "__attribute__ __declspec alignas __align__ __launch_bounds__ __maxnreg__ __cluster_dims__ decltype "
                 "noexcept requires explicit sizeof");
}

Declarator readDeclarator(const Code& code, TokenRange range, bool hasType) {
  Declarator result{.tokens = range};
  std::vector<TokenRange> words;  // "unsigned", "cub::BlockReduce<int, 4>::TempStorage", "tile"
  bool sawBounds = false;
  for (std::size_t at = range.begin; at < range.end;) {
    const std::string_view text = code[at];
    std::size_t next = code.after(at);
    if (text == "=" ||
        (text == "{" && words.size() > std::size_t{hasType} && code[next] != "[" && !code.isName(next))) {
      result.tokens.end = at;
      result.initializer = text == "=" ? TokenRange{at + 1, range.end} : code.inside(at);
      break;
    }
    if (isAttributeWord(text) && code[next] == "(") {
      next = code.after(next);
      if (text == "decltype") words.push_back({at, next});
    } else if (text == "(" && isAmong(code[at + 1], "* &") && !sawBounds) {
      next = at + 1;  // float (*rows)[8]
    } else if (text == "*" && !sawBounds) {
      ++result.stars;
    } else if (text == "[" && code[at + 1] != "[") {
      sawBounds = true;
    } else if (text == "<" && !words.empty()) {
      words.back().end = next = code.afterAngles(at).value_or(next);
    } else if (code.isName(at) && !isQualifier(text) && !sawBounds) {
      if (code[at - 1] == "::" && !words.empty()) {
        words.back().end = next;
      } else {
        words.push_back({at, next});
      }
    }
    at = next;
  }
  if (words.size() > std::size_t{hasType} && words.back().size() == 1 && !isTypeWord(code[words.back().begin])) {
    result.name = code[words.back().begin];
    result.line = code.tokens[words.back().begin].line;
    words.pop_back();
  }
  for (const TokenRange& word : words) appendListed(result.type, code.spell(word), " ");
  return result;
}

std::vector<Declarator> readDeclarators(const Code& code, TokenRange range) {
  std::vector<Declarator> declarators;
  for (const TokenRange& part : code.split(range)) {
    Declarator declarator = readDeclarator(code, part, declarators.empty());
    if (declarator.name.empty()) break;
    if (!declarators.empty()) declarator.type = declarators.front().type;
    declarators.push_back(std::move(declarator));
  }
  return declarators;
}

Code readDirective(const CppToken& directive) { return {tokenizeCpp(directive.text.substr(1))}; }

void addMacro(Macros& macros, const Code& directive) {
  if (directive[0] != "define" || !directive.isName(1)) return;
  Macro macro{.takesArguments = directive[2] == "(" && directive.tokens[2].offset == directive.tokens[1].end()};
  if (macro.takesArguments) {
    for (const TokenRange& parameter : directive.split(directive.inside(2))) {
      macro.parameters.push_back(directive.spell(parameter));
    }
  }
  macro.body = directive.spell({macro.takesArguments ? directive.after(2) : 2, directive.size()});
  macros.emplace(directive[1], std::move(macro));
}

}  // namespace gridlens::cuda
