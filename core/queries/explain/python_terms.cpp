#include "core/queries/explain/python_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace gridlens::explaining {

using Id = PythonTerms::Id;

Id PythonTerms::add(Term term, std::int64_t value) {
  constexpr std::size_t kMaxTerms = 1000;
  if (m_terms.size() == kMaxTerms) throw Unknown();
  m_terms.push_back(std::move(term));
  m_values.push_back(value);
  return m_terms.size() - 1;
}

Id PythonTerms::given(std::int64_t value, std::string name) { return add({Kind::Given, std::move(name)}, value); }

Id PythonTerms::choice(Id count) { return add({Kind::Choice, {}, count}); }

Id PythonTerms::named(std::string name, Id formula) { return add({Kind::Named, std::move(name), formula}); }

Id PythonTerms::renamed(std::string name, Id term) {
  return named(std::move(name), m_terms[term].kind == Kind::Named ? m_terms[term].left : term);
}

Id PythonTerms::apply(std::string_view operation, Id left, Id right, std::string pattern) {
  static constexpr Wide kNoValue = Wide{1} << 100;  // Like an overflow, it does not fit 64 bits.
  static constexpr auto kQuotient = [](Wide a, Wide b) -> Wide { return a / b - (a % b != 0 && (a < 0) != (b < 0)); };
  static const std::map<std::string_view, Wide (*)(Wide, Wide)> kOperations{
      {"", [](Wide a, Wide) { return a; }},
      {"+", [](Wide a, Wide b) { return a + b; }},
      {"-", [](Wide a, Wide b) { return a - b; }},
      {"*", [](Wide a, Wide b) { return a * b; }},
      {"//", [](Wide a, Wide b) { return b == 0 ? kNoValue : kQuotient(a, b); }},
      {"%", [](Wide a, Wide b) { return b == 0 ? kNoValue : a - b * kQuotient(a, b); }},
      {"cdiv", [](Wide a, Wide b) { return b == 0 ? kNoValue : -kQuotient(-a, b); }},
      {"<<", [](Wide a, Wide b) { return b < 0 || b > 63 ? kNoValue : a << b; }},
      {">>", [](Wide a, Wide b) { return b < 0 || b > 63 ? kNoValue : a >> b; }},
      {"&", [](Wide a, Wide b) { return a & b; }},
      {"|", [](Wide a, Wide b) { return a | b; }},
      {"^", [](Wide a, Wide b) { return a ^ b; }},
      {"and", [](Wide a, Wide b) { return a != 0 ? b : a; }},
      {"or", [](Wide a, Wide b) { return a != 0 ? a : b; }},
      {"min", [](Wide a, Wide b) { return std::min(a, b); }},
      {"max", [](Wide a, Wide b) { return std::max(a, b); }},
      {"<", [](Wide a, Wide b) { return Wide{a < b}; }},
      {"<=", [](Wide a, Wide b) { return Wide{a <= b}; }},
      {">", [](Wide a, Wide b) { return Wide{a > b}; }},
      {">=", [](Wide a, Wide b) { return Wide{a >= b}; }},
      {"==", [](Wide a, Wide b) { return Wide{a == b}; }},
      {"!=", [](Wide a, Wide b) { return Wide{a != b}; }}};
  const auto found = kOperations.find(operation);
  if (found == kOperations.end()) throw Unknown();
  return add({Kind::Operation, std::move(pattern), left, right, found->second});
}

Id PythonTerms::combine(Id left, std::string_view sign, Id right) {
  const auto binds = [&](Id term, bool isRight) {
    const std::string& text = m_terms[term].text;
    if (m_terms[term].kind != Kind::Operation || !text.starts_with("$0 ")) return true;
    return sign == "+" ? text.find_first_of("+-*/%") == 3 : text.starts_with("$0 * ") && (sign == "-" || !isRight);
  };
  return apply(sign, left, right,
               fmt::format("{} {} {}", binds(left, false) ? "$0" : "($0)", sign, binds(right, true) ? "$1" : "($1)"));
}

std::size_t PythonTerms::choices() const { return std::ranges::count(m_terms, Kind::Choice, &Term::kind); }

bool PythonTerms::solve(const std::function<bool()>& fits, std::int64_t& tries) {
  constexpr std::int64_t kTriesForOne = 2'000'000;
  const std::int64_t granted = std::min(tries, kTriesForOne);
  std::int64_t left = granted;
  std::vector<std::vector<std::int64_t>> solutions;
  const auto collect = [&] {
    if (fits()) solutions.push_back(m_values);
    return solutions.size() < 2;
  };
  const bool isSettled = forEachChoice(0, collect, left) && solutions.size() == 1;
  tries -= granted - left;
  if (isSettled) m_values = solutions.front();
  return isSettled;
}

bool PythonTerms::forEachChoice(Id first, const std::function<bool()>& visit, std::int64_t& tries) {
  for (Id at = first; at < m_terms.size(); ++at) {
    const Term& term = m_terms[at];
    if (term.kind == Kind::Given) continue;
    if (--tries < 0) return false;
    if (term.kind == Kind::Choice) {
      for (m_values[at] = 0; m_values[at] < m_values[term.left]; ++m_values[at]) {
        --tries;
        if (tries < 0 || !forEachChoice(at + 1, visit, tries)) return false;
      }
      return true;
    }
    const Wide value = term.operation ? term.operation(m_values[term.left], m_values[term.right]) : m_values[term.left];
    m_values[at] = static_cast<std::int64_t>(value);
    if (m_values[at] != value) return true;
  }
  return visit();
}

Id PythonTerms::resolved(Id term) const {
  const Term& outer = m_terms[term];
  if (outer.kind != Kind::Named && outer.text != "($0)") return term;
  return m_terms[outer.left].text.empty() ? term : resolved(outer.left);
}

Phrase PythonTerms::phraseOf(Id id) const {
  const Term& term = m_terms[id];
  const std::string value = std::to_string(m_values[id]);
  if (term.kind == Kind::Named) return {term.text, value, [this, id] { return phraseOf(resolved(id)); }};
  if (term.kind != Kind::Operation) return {term.text.empty() ? value : term.text, value};
  Phrase phrase;
  for (std::size_t at = 0; at < term.text.size(); ++at) {
    if (term.text[at] == '$') {
      phrase.addOperand(phraseOf(term.text[++at] == '0' ? term.left : term.right));
    } else {
      phrase += std::string(1, term.text[at]);
    }
  }
  return phrase;
}

}  // namespace gridlens::explaining
