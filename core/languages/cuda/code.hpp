#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/words.hpp"
#include "core/compiler/cpp_tokens.hpp"

namespace gridlens::cuda {

using Names = std::set<std::string, std::less<>>;

/// The tokens [begin, end).
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  bool holds(std::size_t token) const { return begin <= token && token < end; }
};

/// Tokens that can be asked about without minding their end. They point into a text that must outlive them.
struct Code {
  std::vector<CppToken> tokens;

  std::size_t size() const { return tokens.size(); }
  /// Empty outside the tokens.
  std::string_view operator[](std::size_t at) const { return at < size() ? tokens[at].text : std::string_view(); }
  bool isName(std::size_t at) const { return at < size() && tokens[at].kind == CppToken::Kind::Identifier; }
  bool opens(std::size_t at) const { return isAmong((*this)[at], "( [ {"); }
  std::size_t closing(std::size_t open) const { return closingToken(tokens, open); }
  /// The next token that is not inside a bracket opened at `at`.
  std::size_t after(std::size_t at) const { return opens(at) ? closing(at) + 1 : at + 1; }
  TokenRange inside(std::size_t open) const { return {open + 1, closing(open)}; }
  /// The token after the '>' that matches the '<' at `open`, if the statement has one.
  std::optional<std::size_t> afterAngles(std::size_t open) const;

  /// Whether a token of the range, at any depth, is among `words`.
  bool has(TokenRange range, std::string_view words) const;
  /// Splits a list of declarations, in which '<' after a name opens template arguments, at its commas.
  std::vector<TokenRange> split(TokenRange range) const;
  /// The tokens on one line, spaced as they were written.
  std::string spell(TokenRange range) const;
};

/// One name that a parameter or variable declaration declares.
struct Declarator {
  std::string name;  // Empty for an unnamed parameter.
  std::string type;  // Without qualifiers, attributes, stars and bounds.
  int stars = 0;
  TokenRange tokens;  // Up to the initialiser.
  TokenRange initializer;
  int line = 0;
};

bool isQualifier(std::string_view word);
bool isTypeWord(std::string_view word);
/// Whether parentheses after this word belong to it rather than to a function's parameters.
bool isAttributeWord(std::string_view word);
/// `range` is one parameter, or the first declarator of a declaration with its type.
Declarator readDeclarator(const Code& code, TokenRange range, bool hasType = true);
/// `range` is a declaration of variables without its ';'.
std::vector<Declarator> readDeclarators(const Code& code, TokenRange range);

struct Macro {
  bool takesArguments = false;
  std::vector<std::string> parameters;
  std::string body;
};

/// Every definition of each name, whatever #if it stands under.
using Macros = std::multimap<std::string, Macro, std::less<>>;

/// The tokens of a preprocessor line after its '#'. Their offsets count from there.
Code readDirective(const CppToken& directive);
/// Adds the macro if the line is a #define.
void addMacro(Macros& macros, const Code& directive);

}  // namespace gridlens::cuda
