#include "core/advice/fix/statements.hpp"

#include <algorithm>

#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

using Kind = Statement::Kind;

constexpr int kMaxDepth = 100;

void collect(const Statement& statement, std::vector<const Statement*>& all) {
  all.push_back(&statement);
  for (const Statement& child : statement.children) collect(child, all);
}

std::size_t startOfLine(std::string_view source, std::size_t offset) {
  return offset == 0 ? 0 : source.find_last_of("\r\n", offset - 1) + 1;
}

}  // namespace

Statements::Statements(const FunctionText& text) : m_text(text) {
  if (!text.body().empty()) m_body = parse(text.body().begin - 1, text.body().end + 1, 0);
}

Statement Statements::parse(std::size_t at, std::size_t end, int depth) const {
  const cuda::Code& code = m_text.code();
  Statement statement{.tokens = {at, at}};
  const auto addChild = [&](std::size_t from, std::size_t limit) {
    return from < limit ? statement.children.emplace_back(parse(from, limit, depth + 1)).tokens.end : limit;
  };
  const std::string_view word = depth < kMaxDepth ? code[at] : "";
  const std::size_t open = at + (code[at + 1] == "constexpr" ? 2 : 1);
  std::size_t next = at;
  if (word == "{") {
    statement.kind = Kind::Block;
    const std::size_t close = std::min(code.closing(at), end - 1);
    for (next = at + 1; next < close;) next = addChild(next, close);
    next = close + 1;
  } else if (isAmong(word, "if for while switch") && code[open] == "(") {
    statement.kind = isAmong(word, "if switch") ? Kind::If : Kind::Loop;
    statement.condition = code.inside(open);
    next = addChild(code.after(open), end);
    if (word == "if" && code[next] == "else") next = addChild(next + 1, end);
  } else if (word == "do") {
    statement.kind = Kind::Loop;
    next = addChild(at + 1, end);
    if (code[next + 1] == "(") statement.condition = code.inside(next + 1);
    next = code.after(next + 1) + 1;
  } else {
    while (next < end && code[next] != ";") next = code.after(next);
    ++next;
  }
  statement.tokens.end = std::min(next, end);
  return statement;
}

StatementPath Statements::pathTo(std::size_t token) const {
  StatementPath path;
  for (const Statement* statement = &m_body; statement != nullptr;) {
    path.push_back(statement);
    const auto child =
        std::ranges::find_if(statement->children, [&](const Statement& each) { return each.tokens.holds(token); });
    statement = child == statement->children.end() ? nullptr : &*child;
  }
  return path;
}

std::vector<const Statement*> Statements::all() const {
  std::vector<const Statement*> statements;
  collect(m_body, statements);
  return statements;
}

bool Statements::isExit(const Statement& statement) const {
  if (!statement.is(Kind::If) || statement.children.size() != 1) return false;
  const Statement& branch = statement.children.front();
  const Statement& only = branch.is(Kind::Block) && branch.children.size() == 1 ? branch.children.front() : branch;
  return isAmong(m_text.code()[only.tokens.begin], "return continue break");
}

std::vector<TokenRange> Statements::testsBefore(std::size_t token) const {
  const StatementPath path = pathTo(token);
  std::vector<TokenRange> tests;
  for (const Statement* around : path) {
    if (!around->condition.empty()) tests.push_back(around->condition);
    for (const Statement& child : around->children)
      if (child.tokens.end <= token && isExit(child)) tests.push_back(child.condition);
  }
  if (path.back()->is(Kind::Simple)) tests.push_back(path.back()->tokens);
  return tests;
}

Span Statements::spanOf(TokenRange range) const { return m_text.replace(range, {}).span; }

bool Statements::startsLine(std::size_t token) const { return m_text.lineOf(token - 1) != m_text.lineOf(token); }

bool Statements::endsLine(std::size_t token) const {
  return token + 1 == m_text.code().size() || startsLine(token + 1);
}

std::size_t Statements::endOfLine(std::size_t token) const {
  const std::string_view source = m_text.source();
  return std::min(source.find_first_of("\r\n", spanOf({token, token + 1}).end), source.size());
}

std::string Statements::breakLike(std::size_t token) const {
  const std::string_view source = m_text.source();
  const std::string_view line = source.substr(startOfLine(source, spanOf({token, token}).begin));
  return std::string(lineEndOf(source)).append(line.substr(0, line.find_first_not_of(" \t")));
}

TextEdit Statements::insertAfter(const Statement& statement, const Statement& block,
                                 const std::vector<std::string>& lines) const {
  const std::size_t last = statement.tokens.end - 1;
  // In `{ a;` the next statement shows the indentation better than this one.
  const bool followsNext = !startsLine(statement.tokens.begin) && &statement != &block.children.back();
  const std::string before = endsLine(last) ? breakLike(followsNext ? last + 1 : statement.tokens.begin) : " ";
  const std::size_t at = endsLine(last) ? endOfLine(last) : spanOf(statement.tokens).end;
  TextEdit edit{{at, at}};
  for (const std::string& line : lines) edit.replacement += before + line;
  return edit;
}

TextEdits Statements::appendToBareLoop(const Statement& loop, const std::string& line) const {
  const TokenRange body = loop.children.front().tokens;
  const std::size_t head = spanOf({body.begin - 1, body.begin}).end;
  if (!startsLine(body.begin) || !endsLine(body.end - 1)) {
    const std::size_t end = spanOf(body).end;
    return {{{head, head}, " {"}, {{end, end}, " " + line + " }"}};
  }
  const std::size_t end = endOfLine(body.end - 1);
  return {{{head, head}, " {"}, {{end, end}, breakLike(body.begin) + line + breakLike(loop.tokens.begin) + "}"}};
}

TextEdit Statements::replace(const Statement& statement, const std::vector<std::string>& lines) const {
  const std::string between = startsLine(statement.tokens.begin) ? breakLike(statement.tokens.begin) : " ";
  std::string text;
  for (const std::string& line : lines) appendListed(text, line, between);
  return m_text.replace(statement.tokens, text);
}

TextEdit Statements::remove(const Statement& statement) const {
  const auto [begin, end] = statement.tokens;
  if (!startsLine(begin) || !endsLine(end - 1)) return m_text.replace(statement.tokens, {});
  const std::string_view source = m_text.source();
  const std::size_t lineEnd = endOfLine(end - 1);
  return {
      {startOfLine(source, spanOf(statement.tokens).begin), lineEnd + (source.substr(lineEnd, 2) == "\r\n" ? 2 : 1)}};
}

}  // namespace gridlens::advice
