#include "core/queries/explain/python_formula.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <set>
#include <utility>

#include "core/base/text_edit.hpp"

namespace gridlens::explaining {
namespace {

using Part = PythonTerm::Part;

constexpr std::size_t kMaxClauses = 6;
constexpr int kNotLevel = 3;
constexpr int kComparisonLevel = 4;
constexpr int kSignLevel = 11;

int precedenceOf(std::string_view op) {
  constexpr auto kLevels = std::to_array<std::pair<std::string_view, int>>({{"+", 9},
                                                                            {"*", 10},
                                                                            {"-", 9},
                                                                            {"//", 10},
                                                                            {"%", 10},
                                                                            {"<", 4},
                                                                            {"<=", 4},
                                                                            {">", 4},
                                                                            {">=", 4},
                                                                            {"==", 4},
                                                                            {"!=", 4},
                                                                            {"|", 5},
                                                                            {"^", 6},
                                                                            {"&", 7},
                                                                            {"<<", 8},
                                                                            {">>", 8},
                                                                            {"and", 2},
                                                                            {"or", 1}});
  const auto* found = std::ranges::find(kLevels, op, &std::pair<std::string_view, int>::first);
  return found == kLevels.end() ? 0 : found->second;
}

class Calculator {
 public:
  Calculator(std::span<const Part> parts, std::span<const PythonTerm> terms) : m_parts(parts), m_terms(terms) {}

  std::optional<std::int64_t> result() {
    const std::int64_t value = binary(1);
    return m_failed || m_next < m_parts.size() ? std::nullopt : std::optional(value);
  }

 private:
  std::string_view peek() const {
    return m_next < m_parts.size() && !m_parts[m_next].term ? trimmed(m_parts[m_next].text) : std::string_view();
  }

  bool accept(std::string_view text) {
    if (peek() != text) return false;
    ++m_next;
    return true;
  }

  std::int64_t fail() {
    m_failed = true;
    return 0;
  }

  std::int64_t binary(int leastPrecedence) {
    std::int64_t left = unary();
    std::optional<std::int64_t> compared;  // The middle of `0 < i < n`.
    for (int level = 0; (level = precedenceOf(peek())) >= leastPrecedence;) {
      const std::string_view op = peek();
      ++m_next;
      const std::int64_t right = binary(level + 1);
      const bool isChained = level == kComparisonLevel && compared;
      left = isChained ? left & apply(op, *compared, right) : apply(op, left, right);
      compared = level == kComparisonLevel ? std::optional(right) : std::nullopt;
    }
    return left;
  }

  std::int64_t unary() {
    if (m_failed || m_next == m_parts.size()) return fail();
    if (const auto term = m_parts[m_next].term) {
      ++m_next;
      return m_terms[*term].value;
    }
    if (accept("not")) return binary(kNotLevel) == 0 ? 1 : 0;
    if (accept("-")) return apply("-", 0, binary(kSignLevel));
    const std::string_view function = peek() == "(" ? "" : trimmed(m_parts[m_next++].text);
    if (!accept("(")) return fail();
    std::int64_t value = binary(1);
    if (accept(","))
      value = call(function, value, binary(1));
    else if (!function.empty() && function != "int")
      return fail();
    return accept(")") ? value : fail();
  }

  std::int64_t call(std::string_view function, std::int64_t left, std::int64_t right) {
    if (function == "min" || function == "tl.minimum") return std::min(left, right);
    if (function == "max" || function == "tl.maximum") return std::max(left, right);
    return function.ends_with("cdiv") ? apply("-", 0, apply("//", apply("-", 0, left), right)) : fail();
  }

  std::int64_t apply(std::string_view op, std::int64_t left, std::int64_t right) {
    std::int64_t value = 0;
    if (op == "+") return __builtin_add_overflow(left, right, &value) ? fail() : value;
    if (op == "*") return __builtin_mul_overflow(left, right, &value) ? fail() : value;
    if (op == "-") return __builtin_sub_overflow(left, right, &value) ? fail() : value;
    if (op == "//" || op == "%") {
      if (right == 0 || left == std::numeric_limits<std::int64_t>::min()) return fail();
      const bool roundsDown = left % right != 0 && (left < 0) != (right < 0);
      return op == "%" ? left % right + (roundsDown ? right : 0) : left / right - (roundsDown ? 1 : 0);
    }
    if (op == "<<" || op == ">>") return right < 0 || right > 63 ? fail() : op == "<<" ? left << right : left >> right;
    if (op == "&") return left & right;
    if (op == "|") return left | right;
    if (op == "^") return left ^ right;
    if (op == "and") return left != 0 ? right : left;
    if (op == "or") return left != 0 ? left : right;
    const bool holds =
        left == right ? op != "!=" && op.ends_with('=') : op == "!=" || op[0] == (left < right ? '<' : '>');
    return holds ? 1 : 0;
  }

  std::span<const Part> m_parts;
  std::span<const PythonTerm> m_terms;
  std::size_t m_next = 0;
  bool m_failed = false;
};

}  // namespace

std::optional<std::int64_t> evaluate(std::span<const Part> parts, std::span<const PythonTerm> terms) {
  return Calculator(parts, terms).result();
}

std::string valuesOf(std::span<const Part> parts, std::span<const PythonTerm> terms) {
  std::string text;
  for (const Part& part : parts) {
    const std::string value = part.term ? std::to_string(terms[*part.term].value) : part.text;
    text += part.term && !text.empty() && value.starts_with('-') ? '(' + value + ')' : value;
  }
  return text;
}

std::string namesOf(std::span<const Part> parts) {
  std::string text;
  for (const Part& part : parts) text += part.text;
  return text;
}

std::string equationOf(std::span<const Part> parts, std::span<const PythonTerm> terms) {
  std::string text;
  for (const Part& part : parts) text += part.text.empty() ? valuesOf({&part, 1}, terms) : part.text;
  const std::string values = valuesOf(parts, terms);
  const std::string result = std::to_string(evaluate(parts, terms).value_or(0));
  if (values != text) text += " = " + values;
  return values == result ? text : text + " = " + result;
}

std::string clausesOf(std::span<const Part> parts, std::span<const PythonTerm> terms) {
  std::vector<std::string> told;
  std::set<std::string> names;
  for (std::deque<Part> untold(parts.begin(), parts.end()); !untold.empty() && told.size() < kMaxClauses;
       untold.pop_front()) {
    const Part operand = untold.front();
    if (!operand.term || !names.insert(operand.text).second) continue;
    const PythonTerm& term = terms[*operand.term];
    if (term.isChoice || term.parts.empty()) continue;
    const std::string equation = equationOf(term.parts, terms);
    if (equation == std::to_string(term.value)) continue;
    told.push_back(operand.text + " = " + equation);
    untold.insert(untold.end(), term.parts.begin(), term.parts.end());
  }
  std::string text;
  for (std::size_t i = 0; i < told.size(); ++i)
    text += (i == 0 ? ", where " : i + 1 == told.size() ? " and " : ", ") + told[i];
  return text;
}

}  // namespace gridlens::explaining
