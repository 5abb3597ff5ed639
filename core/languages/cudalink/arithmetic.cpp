#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/base/error.hpp"
#include "core/languages/cudalink/builtins.hpp"

namespace gridlens::cudalink {
namespace {

__extension__ using Wide = __int128;
using Result = std::optional<Term>;

std::optional<Ratio> exactOf(const Term& term) {
  if (term.integer()) return Ratio{*term.integer(), 1};
  const auto* ratio = std::get_if<Ratio>(&term.data);
  return ratio ? std::optional(*ratio) : std::nullopt;
}

Term fraction(Wide numerator, Wide denominator) {
  if (denominator == 0) throw Error("this divides by zero");
  Wide divisor = numerator;
  for (Wide rest = denominator; rest != 0;) divisor = std::exchange(rest, divisor % rest);
  if ((divisor < 0) != (denominator < 0)) divisor = -divisor;
  const Ratio ratio{static_cast<std::int64_t>(numerator / divisor), static_cast<std::int64_t>(denominator / divisor)};
  if (ratio.numerator != numerator / divisor || ratio.denominator != denominator / divisor)
    throw Error("this number does not fit in 64 bits");
  return ratio.denominator == 1 ? Term{ratio.numerator} : Term{ratio};
}

Term floorOf(const Term& number) {
  if (const auto exact = exactOf(number))
    return {exact->numerator / exact->denominator - (exact->numerator % exact->denominator < 0 ? 1 : 0)};
  if (!(std::abs(*number.number()) < 0x1p63)) throw Error("this number does not fit in 64 bits");
  return {static_cast<std::int64_t>(std::floor(*number.number()))};
}

Term sum(const Term& a, const Term& b) {
  const auto x = exactOf(a);
  const auto y = exactOf(b);
  if (!x || !y) return {*a.number() + *b.number()};
  return fraction(Wide{x->numerator} * y->denominator + Wide{y->numerator} * x->denominator,
                  Wide{x->denominator} * y->denominator);
}

Term product(const Term& a, const Term& b) {
  const auto x = exactOf(a);
  const auto y = exactOf(b);
  if (!x || !y) return {*a.number() * *b.number()};
  return fraction(Wide{x->numerator} * y->numerator, Wide{x->denominator} * y->denominator);
}

Term quotient(const Term& a, const Term& b) {
  const auto y = exactOf(b);
  return y && exactOf(a) ? product(a, fraction(y->denominator, y->numerator)) : Term{*a.number() / *b.number()};
}

Term negated(const Term& a) { return product({std::int64_t{-1}}, a); }
Term difference(const Term& a, const Term& b) { return sum(a, negated(b)); }

Term power(const Term& base, const Term& exponent) {
  constexpr double kMostFactors = 4096;
  if (!exactOf(base) || !exponent.integer() || std::abs(*exponent.number()) > kMostFactors)
    return {std::pow(*base.number(), *exponent.number())};
  Term result{std::int64_t{1}};
  for (std::int64_t factor = std::abs(*exponent.integer()); factor > 0; --factor)
    result = *exponent.integer() < 0 ? quotient(result, base) : product(result, base);
  return result;
}

using Binary = Term (*)(const Term&, const Term&);
using Unary = Term (*)(const Term&);

const std::map<std::string_view, Binary> kBinaries{
    {"Plus", sum},
    {"Subtract", difference},
    {"Times", product},
    {"Divide", quotient},
    {"Power", power},
    {"Quotient", [](const Term& a, const Term& b) { return floorOf(quotient(a, b)); }},
    {"Mod", [](const Term& a, const Term& b) { return difference(a, product(b, floorOf(quotient(a, b)))); }},
};

const std::map<std::string_view, Unary> kUnaries{
    {"Floor", floorOf},
    {"Ceiling", [](const Term& a) { return negated(floorOf(negated(a))); }},
    {"Round", [](const Term& a) { return a.integer() ? a : floorOf({std::nearbyint(*a.number())}); }},
    {"Abs", [](const Term& a) { return *a.number() < 0 ? negated(a) : a; }},
    {"N", [](const Term& a) { return Term{*a.number()}; }},
    {"Sin", [](const Term& a) { return Term{std::sin(*a.number())}; }},
    {"Cos", [](const Term& a) { return Term{std::cos(*a.number())}; }},
    {"Exp", [](const Term& a) { return Term{std::exp(*a.number())}; }},
    {"Log", [](const Term& a) { return Term{std::log(*a.number())}; }},
    {"Sqrt",
     [](const Term& a) {
       const double root = std::sqrt(*a.number());
       return a.integer() && root == std::trunc(root) ? floorOf({root}) : Term{root};
     }},
};

/// Whether each holds when the left side is less, equal and greater.
const std::map<std::string_view, std::string_view> kComparisons{
    {"Less", "<"},    {"LessEqual", "<="}, {"Equal", "="}, {"GreaterEqual", "=>"},
    {"Greater", ">"}, {"Unequal", "<>"},   {"SameQ", "="}, {"UnsameQ", "<>"}};

/// '<', '=' or '>'; lists that differ are '>'. Nothing for what is neither a number nor a list of them.
std::optional<char> orderOf(const Term& a, const Term& b) {
  if (a.integer() && b.integer()) return *a.integer() < *b.integer() ? '<' : *a.integer() == *b.integer() ? '=' : '>';
  if (a.number() && b.number()) return *a.number() < *b.number() ? '<' : *a.number() == *b.number() ? '=' : '>';
  if (!a.list() || !b.list()) return std::nullopt;
  const auto same = [](const Term& x, const Term& y) { return orderOf(x, y) == '='; };
  return std::ranges::equal(a.list()->arguments, b.list()->arguments, same) ? '=' : '>';
}

Result threaded(const Term& a, const Term& b, const auto& operation) {
  if (!a.list() && !b.list()) return a.number() && b.number() ? Result(operation(a, b)) : std::nullopt;
  const std::size_t length = (a.list() ? a : b).list()->arguments.size();
  if (b.list() && b.list()->arguments.size() != length)
    throw Error(fmt::format("lists of {} and {} elements cannot be combined", length, b.list()->arguments.size()));
  Terms items;
  for (std::size_t at = 0; at < length; ++at) {
    Result item = threaded(a.list() ? a.list()->arguments[at] : a, b.list() ? b.list()->arguments[at] : b, operation);
    if (!item) return std::nullopt;
    items.push_back(std::move(*item));
  }
  return makeList(std::move(items));
}

Result extreme(const Terms& items, char beyond) {
  Result best;
  for (const Term& item : items) {
    const Result candidate = item.list() ? extreme(item.list()->arguments, beyond) : item;
    if (!candidate || !candidate->number()) return std::nullopt;
    if (!best || orderOf(*candidate, *best) == beyond) best = candidate;
  }
  return best;
}

Result logic(std::string_view name, const Terms& arguments) {
  const auto count = [&](std::string_view value) { return std::ranges::count(arguments, value, &Term::name); };
  if (count("True") + count("False") != std::ssize(arguments)) return std::nullopt;
  if (name == "Boole") return Term{static_cast<std::int64_t>(count("True"))};
  return truth(name == "And" ? count("False") == 0 : (name == "Or") == (count("True") > 0));
}

}  // namespace

Result applyArithmetic(std::string_view name, const Terms& arguments) {
  if (arguments.empty()) return std::nullopt;
  if (const auto binary = kBinaries.find(name); binary != kBinaries.end()) {
    if (arguments.size() != 2 && name != "Plus" && name != "Times") return std::nullopt;
    Result result = arguments.front();
    for (std::size_t at = 1; result && at < arguments.size(); ++at)
      result = threaded(*result, arguments[at], binary->second);
    return result;
  }
  if (const auto unary = kUnaries.find(name); unary != kUnaries.end()) {
    if (arguments.size() == 1)
      return threaded(arguments[0], {}, [&](const Term& a, const Term&) { return unary->second(a); });
    if (arguments.size() != 2 || (name != "Floor" && name != "Ceiling" && name != "Round")) return std::nullopt;
    return threaded(arguments[0], arguments[1],
                    [&](const Term& a, const Term& step) { return product(step, unary->second(quotient(a, step))); });
  }
  if (const auto comparison = kComparisons.find(name); comparison != kComparisons.end() && arguments.size() == 2) {
    const auto order = orderOf(arguments[0], arguments[1]);
    return order ? Result(truth(comparison->second.find(*order) != std::string_view::npos)) : std::nullopt;
  }
  if (name == "Min" || name == "Max") return extreme(arguments, name == "Min" ? '<' : '>');
  return name == "And" || name == "Or" || name == "Not" || name == "Boole" ? logic(name, arguments) : std::nullopt;
}

}  // namespace gridlens::cudalink
