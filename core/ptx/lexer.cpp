#include "core/ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace gridlens::ptx {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }

}  // namespace

Lexer::Lexer(std::string_view text) : m_text(text) { next(); }

void Lexer::skipBlanks() {
  while (m_position < m_text.size()) {
    const std::string_view rest = m_text.substr(m_position);
    std::size_t length = 1;
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else if (static_cast<unsigned char>(rest[0]) > ' ')
      return;
    m_line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    m_position += length;
  }
}

std::size_t Lexer::wordEnd(bool takeDots) const {
  for (std::size_t end = m_position + 1;; ++end) {
    const char c = charAt(end);
    if (c == ':' && charAt(end + 1) == ':')
      ++end;
    else if (!isLetter(c) && !isDigit(c) && (c != '.' || !takeDots))
      return end;
  }
}

std::size_t Lexer::numberEnd() const {
  const bool isDecimal = charAt(m_position) != '0' || !isLetter(charAt(m_position + 1));
  for (std::size_t end = m_position + 1;; ++end) {
    const char c = charAt(end);
    const bool isExponentSign = isDecimal && (c == '-' || c == '+') && (charAt(end - 1) | 0x20) == 'e';
    if (!isLetter(c) && !isDigit(c) && c != '.' && !isExponentSign) return end;
  }
}

Token Lexer::next() {
  const Token current = m_token;
  skipBlanks();
  const char c = charAt(m_position);
  const char following = charAt(m_position + 1);
  Token::Kind kind = Token::Kind::Symbol;
  std::size_t end = m_position + 1;
  if (m_position == m_text.size()) {
    kind = Token::Kind::End;
    end = m_position;
  } else if (isDigit(c)) {
    kind = Token::Kind::Number;
    end = numberEnd();
  } else if (isLetter(c) || (c == '%' && (isLetter(following) || isDigit(following)))) {
    kind = Token::Kind::Word;
    end = wordEnd(true);
  } else if (c == '.') {
    kind = Token::Kind::Directive;
    end = wordEnd(false);
  } else if (c == '"') {
    while (end < m_text.size() && m_text[end] != '"') end += m_text[end] == '\\' ? 2 : 1;
    if (end >= m_text.size()) fail("a closing quote");
    m_token = {Token::Kind::String, m_text.substr(m_position + 1, end - m_position - 1), m_line};
    m_position = end + 1;
    return current;
  } else if ((c == '<' || c == '>') && following == c) {
    ++end;
  }
  m_token = {kind, m_text.substr(m_position, end - m_position), m_line};
  m_position = end;
  return current;
}

bool Lexer::match(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!match(text)) fail(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail(what);
  return next().text;
}

void Lexer::fail(std::string_view expected) const {
  const std::string found = at(Token::Kind::End) ? "the end" : fmt::format("'{}'", m_token.text.substr(0, 40));
  throw Error(fmt::format("cannot read line {} of the PTX: expected {}, found {}", m_token.line, expected, found));
}

}  // namespace gridlens::ptx
