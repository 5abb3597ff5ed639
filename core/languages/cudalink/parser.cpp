#include "core/languages/cudalink/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/languages/cudalink/lexer.hpp"

namespace gridlens::cudalink {
namespace {

struct Infix {
  std::string_view spelling;
  std::string_view head;
  int precedence;  // Wolfram's own numbers.
  bool groupsRight = false;
};

constexpr int kSequence = 10;
constexpr int kFunction = 90;
constexpr int kNot = 230;
constexpr int kTimes = 400;
constexpr int kMinus = 480;

constexpr auto kInfixes = std::to_array<Infix>({
    {"=", "Set", 40, true},
    {":=", "SetDelayed", 40, true},
    {"//", "", 70},
    {"+=", "AddTo", 100, true},
    {"-=", "SubtractFrom", 100, true},
    {"*=", "TimesBy", 100, true},
    {"/.", "ReplaceAll", 110},
    {"->", "Rule", 120, true},
    {":>", "Rule", 120, true},
    {"||", "Or", 215},
    {"&&", "And", 220},
    {"===", "SameQ", 280},
    {"=!=", "UnsameQ", 280},
    {"==", "Equal", 290},
    {"!=", "Unequal", 290},
    {"<", "Less", 290},
    {"<=", "LessEqual", 290},
    {">", "Greater", 290},
    {">=", "GreaterEqual", 290},
    {";;", "Span", 305},
    {"+", "Plus", 310},
    {"-", "Subtract", 310},
    {"*", "Times", kTimes},
    {"/", "Divide", 470},
    {"^", "Power", 590, true},
    {"<>", "StringJoin", 600},
    {"/@", "Map", 620, true},
    {"@@", "Apply", 620, true},
    {"@", "", 640, true},
});

class Parser {
 public:
  Parser(std::string_view text, const std::string& file) : m_text(text), m_file(file), m_tokens(tokenize(text, file)) {
    std::erase_if(m_tokens, [](const Token& token) { return token.kind == Token::Kind::Comment; });
  }

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (next().kind != Token::Kind::End) {
      if (accept(";")) continue;
      const int line = next().line;
      Term term = expression(kSequence + 1);
      const bool isSilent = continues() && accept(";");
      if (!isSilent && continues()) failExpecting("';' or a new line");
      all.push_back({std::move(term), line, isSilent});
    }
    return all;
  }

 private:
  const Token& next() const { return m_tokens[m_at]; }
  /// Outside all brackets, a line end finishes an expression that is complete.
  bool continues() const { return next().kind != Token::Kind::End && (m_brackets > 0 || !next().startsLine); }
  bool startsOperand() const {
    return next().kind == Token::Kind::Value || next().spelling == "(" || next().spelling == "{";
  }

  bool accept(std::string_view spelling) {
    if (next().spelling != spelling) return false;
    ++m_at;
    return true;
  }

  [[noreturn]] void failExpecting(std::string_view wanted) const {
    const std::string found = next().kind == Token::Kind::End ? "the end of the text"
                              : next().value.text()           ? "a string"
                                                              : fmt::format("'{}'", next().span.in(m_text));
    throw Error(fmt::format("expected {}, but found {}", wanted, found), m_file, next().line, next().column);
  }

  Term call(Term head, Terms arguments, int line, std::vector<Span> spans = {}) const try {
    return makeCall(std::move(head), std::move(arguments), line, std::move(spans));
  } catch (const Error& error) {
    throw Error(error.diagnostics().front().message, m_file, line);
  }

  Term named(std::string_view head, Terms arguments, int line) const {
    return call(symbol(std::string(head)), std::move(arguments), line);
  }

  Term expression(int least) {
    if (++m_nesting > limits().nesting) throw Error(tooDeepText("this expression"), m_file, next().line);
    const int line = next().line;
    Term left = operand();
    while (continues()) {
      const auto* infix = std::ranges::find(kInfixes, next().spelling, &Infix::spelling);
      if (accept("[")) {
        left = brackets(std::move(left), line);
      } else if (accept("++") || accept("--")) {
        left = named(m_tokens[m_at - 1].spelling == "++" ? "Increment" : "Decrement", {left}, line);
      } else if (least <= kFunction && accept("&")) {
        left = named("Function", {left}, line);
      } else if (least <= kSequence && accept(";")) {
        const bool ends = !startsOperand() && next().spelling != "-" && next().spelling != "!";
        left = named("CompoundExpression", {left, ends ? symbol("Null") : expression(kSequence + 1)}, line);
      } else if (least <= kTimes && startsOperand()) {
        left = named("Times", {left, expression(kTimes + 1)}, line);
      } else if (infix != kInfixes.end() && infix->precedence >= least) {
        ++m_at;
        left = binary(*infix, left, line);
      } else {
        break;
      }
    }
    --m_nesting;
    return left;
  }

  Term binary(const Infix& infix, const Term& left, int line) {
    const bool isOpenSpan = infix.head == "Span" && (next().spelling == "]" || next().spelling == ",");
    const Term right = isOpenSpan ? symbol("All") : expression(infix.precedence + (infix.groupsRight ? 0 : 1));
    if (!infix.head.empty()) return named(infix.head, {left, right}, line);
    return infix.spelling == "@" ? call(left, {right}, line) : call(right, {left}, line);
  }

  Term operand() {
    const int line = next().line;
    if (next().kind == Token::Kind::Value) return m_tokens[m_at++].value;
    if (next().spelling == ";;" && continues()) return {std::int64_t{1}};  // The caller takes the ;; itself.
    if (accept("-")) return named("Times", {{std::int64_t{-1}}, expression(kMinus)}, line);
    if (accept("+")) return expression(kMinus);
    if (accept("!")) return named("Not", {expression(kNot)}, line);
    if (accept("<<")) return named("Needs", {expression(kMinus)}, line);
    std::vector<Span> spans;
    if (accept("{")) return named("List", items("}", spans), line);
    if (!accept("(")) failExpecting("an expression");
    ++m_brackets;
    Term inner = expression(kSequence);
    --m_brackets;
    if (!accept(")")) failExpecting("')'");
    return inner;
  }

  /// After the first '[' of f[…] or list[[…]].
  Term brackets(Term head, int line) {
    const bool isPart = accept("[");
    std::vector<Span> spans;
    Terms arguments = items("]", spans);
    if (!isPart) return call(std::move(head), std::move(arguments), line, std::move(spans));
    if (!accept("]")) failExpecting("']]'");
    arguments.insert(arguments.begin(), std::move(head));
    return named("Part", std::move(arguments), line);
  }

  Terms items(std::string_view closer, std::vector<Span>& spans) {
    const int opened = m_tokens[m_at - 1].line;
    Terms all;
    if (accept(closer)) return all;
    ++m_brackets;
    do {
      const std::size_t begin = next().span.begin;
      all.push_back(expression(kSequence));
      spans.push_back({begin, m_tokens[m_at - 1].span.end});
    } while (accept(","));
    --m_brackets;
    if (!accept(closer)) failExpecting(fmt::format("',' or the '{}' for the bracket on line {}", closer, opened));
    return all;
  }

  std::string_view m_text;
  const std::string& m_file;
  std::vector<Token> m_tokens;
  std::size_t m_at = 0;
  int m_brackets = 0;
  int m_nesting = 0;
};

}  // namespace

std::vector<Statement> parseSnippet(std::string_view text, const std::string& file) {
  return Parser(text, file).statements();
}

}  // namespace gridlens::cudalink
