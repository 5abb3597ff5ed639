#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/compiler/cpp_tokens.hpp"
#include "core/directives/expression.hpp"

namespace gridlens {

/// A fault at an offset of the text that was parsed. Whoever knows where that text stands gives it a line.
class ExpressionError : public Error {
 public:
  ExpressionError(const std::string& message, std::size_t offset) : Error(message), offset(offset) {}

  const std::string& message() const { return diagnostics().front().message; }

  std::size_t offset;
};

/// The text that takes the place of a macro's use, which is so many tokens long.
struct Expansion {
  std::string text;
  std::size_t tokens = 1;
};

/// Expands the macro at `tokens[at]`, if there is one. It may throw ExpressionError.
using MacroExpander = std::function<std::optional<Expansion>(std::span<const CppToken> tokens, std::size_t at)>;

/// Reads one line of tokens. Every method throws ExpressionError.
class Parser {
 public:
  struct Token {
    CppToken::Kind kind = CppToken::Kind::Punctuation;
    std::string_view text;  // Empty at the end.
    Span span;              // For a token from a macro, that of the macro's name.
  };

  /// Spans count from `offset`.
  explicit Parser(std::string_view text, std::size_t offset = 0, const MacroExpander& expand = {},
                  Dialect dialect = Dialect::C);

  const Token& peek(std::size_t ahead = 0) const;
  bool atEnd() const { return peek().text.empty(); }
  /// Where the last token taken ends.
  std::size_t position() const;

  Token take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view text);
  Token expect(std::string_view text, std::string_view purpose = {});
  std::string expectName(std::string_view what);
  void expectEnd();
  [[noreturn]] void failExpecting(std::string_view what) const;

  std::optional<ElementType> acceptType();
  Expr expression();
  /// Expressions with commas between them, up to and with `closer`.
  std::vector<Expr> expressionsUntil(std::string_view closer);

 private:
  Expr binary(int leastPrecedence);
  Expr unary();
  std::optional<Expr> cast();
  Expr primary();
  Expr named();
  std::string templateArguments();
  std::optional<Expr> pythonNamed();
  Expr sizeOf();
  Expr node(Expr::Kind kind, std::string_view name, std::vector<Expr> operands, std::size_t begin) const;
  void descend();

  std::vector<Token> m_tokens;  // The last one marks the end.
  std::deque<std::string> m_expansions;
  std::size_t m_offset;
  Dialect m_dialect;
  std::size_t m_next = 0;
  int m_depth = 0;
};

/// A text that is one expression.
Expr parseExpression(std::string_view text, const MacroExpander& expand = {}, Dialect dialect = Dialect::C);

}  // namespace gridlens
