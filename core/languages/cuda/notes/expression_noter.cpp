#include "core/languages/cuda/notes/expression_noter.hpp"

#include <algorithm>

namespace gridlens::cuda {
namespace {

constexpr std::string_view kAssignments = "= += -= *= /= %= &= |= ^= <<= >>=";
constexpr std::string_view kPostfixes = "[ ( { . -> ++ --";
constexpr std::string_view kNamedCasts = "static_cast reinterpret_cast const_cast";
/// Calls that show their arguments' values instead of their result. None of them takes a reference that it keeps.
constexpr std::string_view kArithmetic =
    "min max abs umin umax llabs clamp floor floorf ceil ceilf round roundf __mul24 __umul24 int unsigned long short "
    "float double size_t";

void addText(std::vector<Note::Part>& parts, std::string_view text) {
  if (parts.empty() || !std::holds_alternative<std::string>(parts.back())) parts.emplace_back(std::string());
  std::get<std::string>(parts.back()) += text;
}

}  // namespace

std::size_t NoteList::add(TokenRange range, Note note, bool asTruth) {
  const std::size_t number = m_notes.size();
  Note& added = m_notes.emplace_back(std::move(note));
  // Malformed code is the compiler's to report.
  if (range.empty() || range.end > m_code.size()) return number;
  if (m_isOwnFile) added.line = m_code.tokens[range.begin].line;
  added.text = m_code.spell(range);
  m_insertions[m_code.tokens[range.begin].offset].insert(
      0, " ::__gridlens::note<" + std::to_string(number) + (asTruth ? ">(static_cast<bool>(" : ">("));
  m_insertions[m_code.tokens[range.end - 1].end()] += asTruth ? "))" : ")";
  return number;
}

TextEdits NoteList::edits() const {
  TextEdits edits;
  for (const auto& [offset, text] : m_insertions) edits.push_back({{offset, offset}, text});
  return edits;
}

// What the tokens are

/// The end of a name with its qualifiers and template arguments.
std::size_t ExpressionNoter::afterName(std::size_t at) const {
  if (m_code[at] == "::") ++at;
  while (true) {
    if (m_code[at] == "template") ++at;
    const std::string_view name = m_code[at++];
    if (m_code[at] == "<" && !m_function.variables.contains(name)) {
      const auto end = m_code.afterAngles(at);
      const bool isTemplate =
          end && !m_code.has({at, *end}, "&& || ?") && (isAmong(m_code[*end], "( { ::") || name.ends_with("_v"));
      if (isTemplate) at = *end;
    }
    if (m_code[at] != "::") return at;
    ++at;
  }
}

/// The token after a `(type)` that starts here.
std::optional<std::size_t> ExpressionNoter::afterCast(std::size_t at) const {
  if (m_code[at] != "(" || !m_code.isName(at + 1) || m_function.variables.contains(m_code[at + 1])) return {};
  const std::size_t next = m_code.after(at);
  const bool endsLikeType = isAmong(m_code[next - 2], "* & const");
  const bool startsLikeType =
      (isTypeWord(m_code[at + 1]) || isAmong(m_code[at + 1], "const volatile struct typename")) &&
      (m_code[at + 2] != "(" || m_code[at + 3] == "*");
  const bool operandFollows = m_code.isName(next) || isAmong(m_code[next], "( ~ !") ||
                              (next < m_code.size() && m_code.tokens[next].kind == CppToken::Kind::Number) ||
                              m_code[next - 2].ends_with("_t");
  const bool isLoneName = afterName(at + 1) == next - 1;
  return endsLikeType || startsLikeType || (isLoneName && operandFollows) ? std::optional(next) : std::nullopt;
}

/// The first of `words` outside all brackets and template arguments.
std::optional<std::size_t> ExpressionNoter::findOutside(TokenRange range, std::string_view words) const {
  for (std::size_t at = range.begin; at < range.end; at = m_code.isName(at) ? afterName(at) : m_code.after(at)) {
    if (isAmong(m_code[at], words)) return at;
  }
  return {};
}

std::vector<TokenRange> ExpressionNoter::splitAt(TokenRange range, std::string_view words) const {
  std::vector<TokenRange> parts;
  while (const auto separator = findOutside(range, words)) {
    parts.push_back({range.begin, *separator});
    range.begin = *separator + 1;
  }
  if (!range.empty()) parts.push_back(range);
  return parts;
}

TokenRange ExpressionNoter::withoutParentheses(TokenRange range) const {
  while (range.size() > 2 && m_code[range.begin] == "(" && m_code.after(range.begin) == range.end &&
         m_code[range.begin + 1] != "{") {
    range = m_code.inside(range.begin);
  }
  return range;
}

/// The key of `i` or `cell.x`; empty for anything else.
std::string ExpressionNoter::variableAt(TokenRange range) const {
  if (range.size() % 2 == 0 || m_function.reals.contains(m_code[range.begin])) return {};
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if ((at - range.begin) % 2 == 0 ? !m_code.isName(at) : m_code[at] != ".") return {};
  }
  return m_function.name + ' ' + m_code.spell(range);
}

// Expressions whose value is of no interest

void ExpressionNoter::search(TokenRange range) {
  for (const TokenRange& part : splitAt(range, ",")) searchOne(part);
}

void ExpressionNoter::searchOne(TokenRange range) {
  if (searchStep(range)) return;
  const auto sign = findOutside(range, "= ?");
  if (sign && m_code[*sign] == "=" && !variableAt({range.begin, *sign}).empty()) {
    define({*sign + 1, range.end}, m_code.spell({range.begin, *sign}), true);
    return;
  }
  bool expectsTerm = true;
  for (std::size_t at = range.begin; at < range.end;) {
    const bool isTerm = expectsTerm && !isAmong(m_code[at], "- + ! ~ . ...");
    at = isTerm ? readTerm({at, range.end}).end : m_code.after(at);
    expectsTerm = !isTerm;
  }
}

bool ExpressionNoter::searchStep(TokenRange range) {
  if (range.size() < 2) return false;
  Note step{.kind = Note::Kind::Step};
  std::size_t sign = range.begin;
  if (isAmong(m_code[sign], "++ --")) {
    step.variable = variableAt({sign + 1, range.end});
  } else {
    sign = findOutside(range, "+= -= ++ --").value_or(range.begin);
    step.yieldsOldValue = isAmong(m_code[sign], "++ --");
    if (step.yieldsOldValue == (sign + 1 == range.end)) step.variable = variableAt({range.begin, sign});
  }
  if (step.variable.empty()) return false;
  step.direction = m_code[sign].starts_with('-') ? -1 : 1;
  if (m_code[sign].ends_with('=')) step.parts = {formula({sign + 1, range.end})};
  m_notes.add(range, std::move(step));
  return true;
}

void ExpressionNoter::searchArguments(std::string_view callee, TokenRange list) {
  const auto known = m_function.callees->find(callee);
  const std::vector<TokenRange> arguments = splitAt(list, ",");
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const TokenRange argument = arguments[i];
    const bool isCopied = known != m_function.callees->end() && i < known->second.size() && !known->second[i].empty();
    if (isCopied && !argument.empty() && !isAmong(m_code.spell(argument), "0 NULL") &&
        !findOutside(argument, "{ ...")) {
      formula(argument, std::string(callee) + ' ' + known->second[i]);
    } else if (argument.size() > 2 && m_code[argument.begin + 1] == "+" &&
               !variableAt({argument.begin, argument.begin + 1}).empty()) {
      formula(argument);  // atomicAdd(bins + k, 1)
    } else {
      searchOne(argument);
    }
  }
}

// Terms

ExpressionNoter::Term ExpressionNoter::readTerm(TokenRange rest) {
  const std::size_t at = rest.begin;
  if (rest.empty() || isAmong(m_code[at], "new delete throw operator")) return {rest.end};
  if (isAmong(m_code[at], "sizeof alignof decltype noexcept offsetof")) {
    std::size_t end = m_code[at + 1] == "..." ? at + 2 : at + 1;
    if (m_code[end] != "(") return {rest.end};
    return {m_code.after(end)};
  }
  if (m_code[at] == "*") {
    const Term pointer = readTerm({at + 1, rest.end});
    if (pointer.end > at + 1) addOperand(at + 1, pointer);
    return {pointer.end};
  }
  if (isAmong(m_code[at], "& ++ -- - + ! ~")) {
    const Term operand = readTerm({at + 1, rest.end});
    return {operand.end, m_code[at] == "&" ? operand.inner : std::nullopt};
  }
  if (const auto operand = afterCast(at); operand && *operand < rest.end) {
    const Term term = readTerm({*operand, rest.end});
    const bool castsPointer = m_code[*operand - 2] == "*" && !isAmong(m_code[*operand], "0 NULL nullptr");
    return {term.end, castsPointer ? std::optional(addOperand(*operand, term)) : std::nullopt};
  }
  if (m_code[at] == "[") return readPostfixes(at, {readLambda(at, rest.end)}, rest.end);

  Term primary{m_code.after(at)};
  if (m_code[at] == "(") {
    const TokenRange inside = m_code.inside(at);
    const bool isUsedAsPointer = isAmong(m_code[primary.end], "[ ->") || isAmong(m_code[at - 1], "* )");
    // `(*rows)[i]` and `(pair).first[i]` must stay lvalues, which a sum or a cast never is.
    const bool isValue = afterCast(inside.begin) ? !m_code.has(m_code.inside(inside.begin), "&")
                                                 : findOutside({inside.begin + 1, inside.end}, "+ -").has_value();
    if (isUsedAsPointer && isValue && !findOutside(inside, "? , =")) {
      primary.inner = formula(inside);
    } else if (m_code[inside.begin] != "{") {
      search(inside);
    }
  } else if (m_code[at] == "{") {
    search(m_code.inside(at));
  } else if (m_code.isName(at) || m_code[at] == "::") {
    primary.end = afterName(at);
    if (isAmong(m_code[at], kNamedCasts) && m_code[primary.end - 2] == "*" && m_code[primary.end] == "(" &&
        m_code.after(primary.end) > primary.end + 2) {
      primary = {m_code.after(primary.end), formula(m_code.inside(primary.end))};
    }
  } else {
    while (primary.end < rest.end && m_code.tokens[primary.end].kind == CppToken::Kind::String) ++primary.end;
  }
  return readPostfixes(at, std::move(primary), rest.end);
}

ExpressionNoter::Term ExpressionNoter::readPostfixes(std::size_t begin, Term term, std::size_t end) {
  std::size_t name = begin;  // Of the function, should a call follow.
  term.end = std::min(term.end, end);
  while (term.end < end && isAmong(m_code[term.end], kPostfixes)) {
    const std::size_t at = term.end;
    Term next{m_code.after(at)};
    if (m_code[at] == "[" && !m_code.inside(at).empty() && m_code[at + 1] != "{") {
      const std::size_t base = addOperand(begin, term);
      next.inner = formula(m_code.inside(at));
      m_notes[*next.inner].base = base;
    } else if (m_code[at] == "(") {
      while (m_code[name + 1] == "::") name += 2;
      searchArguments(m_code[name], m_code.inside(at));
      next.variable = std::string(m_code[name]) + " return";
    } else if (m_code[at] == "{") {
      search(m_code.inside(at));
    } else if (isAmong(m_code[at], ". ->")) {
      if (m_code[at] == "->" && m_code[at - 1] != "this") term.inner = addOperand(begin, term);
      name = at + 1;
      next = {afterName(name), term.inner};
    }
    term = std::move(next);
    term.end = std::min(term.end, end);
  }
  return term;
}

std::size_t ExpressionNoter::readLambda(std::size_t at, std::size_t end) {
  const auto body = findOutside({at, end}, "{");
  if (!body) return end;
  m_function.noteLambdaBody(m_code.inside(*body));
  return m_code.after(*body);
}

std::size_t ExpressionNoter::addOperand(std::size_t begin, const Term& term) {
  const TokenRange range{begin, term.end};
  return m_notes.add(range,
                     {.variable = term.variable.empty() ? variableAt(range) : term.variable, .inner = term.inner});
}

// Formulas

void ExpressionNoter::define(TokenRange range, std::string_view variable, bool mayBePointer) {
  if (range.empty()) return;
  // Through a note, a literal zero is no longer a null pointer.
  if (findOutside(range, "{ ,") || (mayBePointer && isAmong(m_code.spell(range), "0 NULL"))) {
    search(range);
  } else {
    formula(range, m_function.name + ' ' + std::string(variable));
  }
}

void ExpressionNoter::guard(TokenRange range, Note note) {
  if (range.empty() || findOutside(range, kAssignments) || findOutside(range, ", ; {")) return;
  const TokenRange whole = withoutParentheses(range);
  note.kind = Note::Kind::Guard;
  for (const TokenRange& part : findOutside(whole, "?") ? std::vector{whole} : splitAt(whole, "&& || and or")) {
    if (!part.empty()) note.parts.emplace_back(formula(part, {}, true));
  }
  m_notes.add(range, std::move(note), true);
}

std::size_t ExpressionNoter::formula(TokenRange range, std::string variable, bool asTruth) {
  Note note{.kind = Note::Kind::Formula, .variable = std::move(variable)};
  addParts(withoutParentheses(range), note.parts);
  // As an argument of the note, `i, j` would be two.
  const bool hasComma = findOutside(range, ",").has_value();
  return m_notes.add(hasComma ? splitAt(range, ",").back() : range, std::move(note), asTruth);
}

void ExpressionNoter::addParts(TokenRange range, std::vector<Note::Part>& parts) {
  if (findOutside(range, kAssignments) || findOutside(range, ", ... .* ->*")) {
    search(range);
    addText(parts, m_code.spell(range));
    return;
  }
  for (std::size_t at = range.begin; at < range.end;) {
    at = addTerm({at, range.end}, parts);
    if (at < range.end) addText(parts, ' ' + std::string(m_code[at++]) + ' ');
  }
}

std::size_t ExpressionNoter::addTerm(TokenRange rest, std::vector<Note::Part>& parts) {
  const std::size_t at = rest.begin;
  if (rest.empty()) return rest.end;
  const auto cast = afterCast(at);
  const bool castsNumber = cast && !m_code.has({at, *cast}, "* &");
  if (castsNumber || isAmong(m_code[at], "- + ! ~ not")) {
    const std::size_t operand = castsNumber ? *cast : at + 1;
    addText(parts, m_code.spell({at, operand}) + (m_code[at] == "not" ? " " : ""));
    return addTerm({operand, rest.end}, parts);
  }

  const std::size_t open = m_code[at] == "(" ? at : m_code.isName(at) ? afterName(at) : rest.end;
  const std::size_t next = m_code.after(open);
  const bool isTransparent = open == at || isAmong(m_code[open - 1], kArithmetic) ||
                             (m_code[at] == "static_cast" && !m_code.has({at, open}, "* &"));
  if (!cast && open < rest.end && m_code[open] == "(" && m_code[open + 1] != "{" && isTransparent &&
      (next == rest.end || !isAmong(m_code[next], kPostfixes))) {
    // In `(T) * p`, T may be a type.
    const bool mayBeType = open == at && next == at + 3 && isAmong(m_code[next], "* & - +") &&
                           !m_function.variables.contains(m_code[at + 1]);
    addText(parts, m_code.spell({at, mayBeType ? next - 1 : open + 1}));
    for (const TokenRange& argument : mayBeType ? std::vector<TokenRange>() : splitAt(m_code.inside(open), ",")) {
      if (argument.begin > open + 1) addText(parts, ", ");
      addParts(argument, parts);
    }
    addText(parts, ")");
    return next;
  }

  const Term term = readTerm(rest);
  const bool isLiteral = !m_code.isName(at) && m_code.tokens[at].kind != CppToken::Kind::Punctuation;
  if (isLiteral || isAmong(m_code[at], "true false nullptr NULL [ { new delete throw")) {
    addText(parts, m_code.spell({at, term.end}));
  } else {
    parts.emplace_back(addOperand(at, term));
  }
  return term.end;
}

}  // namespace gridlens::cuda
