#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "core/base/error.hpp"
#include "core/languages/cudalink/builtins.hpp"

namespace gridlens::cudalink {
namespace {

using Result = std::optional<Term>;
using Arguments = const Terms&;

Term whole(std::int64_t number) { return {number}; }

std::size_t checkedLength(double length) {
  if (!(length <= kMaxLeaves)) throw Error(fmt::format("a list may hold {} numbers at most", kMaxLeaves));
  return length < 0 ? 0 : static_cast<std::size_t>(length);
}

Result range(Arguments given) {
  if (given.empty() || given.size() > 3 ||
      !std::ranges::all_of(given, [](const Term& term) { return !!term.number(); }))
    return std::nullopt;
  const Term first = given.size() == 1 ? whole(1) : given[0];
  const Term step = given.size() == 3 ? given[2] : whole(1);
  constexpr double kSlack = 1e-10;  // Range[0, 0.3, 0.1] has four items.
  Terms items(
      checkedLength((*given[given.size() > 1 ? 1 : 0].number() - *first.number()) / *step.number() + 1 + kSlack));
  for (std::int64_t at = 0; at < std::ssize(items); ++at) {
    items[at] =
        first.integer() && step.integer()
            ? whole(static_cast<std::int64_t>(*first.integer() + static_cast<std::uint64_t>(at) * *step.integer()))
            : *applyArithmetic("Plus", {first, *applyArithmetic("Times", {whole(at), step})});
  }
  return makeList(std::move(items));
}

Term filled(std::span<const Term> sizes, const std::function<Term()>& item) {
  if (sizes.empty()) return item();
  Terms items(*sizes.front().integer());
  for (Term& each : items) each = filled(sizes.subspan(1), item);
  return makeList(std::move(items));
}

/// `shape` is a length or a list of them.
Result filled(const Term& shape, const std::function<Term()>& item) {
  constexpr std::size_t kMostLevels = 32;
  const Terms sizes = shape.list() ? shape.list()->arguments : Terms{shape};
  if (sizes.size() > kMostLevels) return std::nullopt;
  std::size_t count = 1;
  for (const Term& size : sizes) {
    if (!size.integer() || *size.integer() < 0) return std::nullopt;
    count = checkedLength(static_cast<double>(count) * std::max(1.0, *size.number()));
  }
  return filled(sizes, item);
}

Result randomNumbers(bool isReal, Arguments given, std::mt19937_64& random) {
  Terms bounds = given.empty() ? Terms{whole(1)} : given[0].list() ? given[0].list()->arguments : Terms{given[0]};
  if (bounds.size() == 1) bounds.insert(bounds.begin(), whole(0));
  const auto fits = [&](const Term& bound) { return isReal ? !!bound.number() : !!bound.integer(); };
  if (bounds.size() != 2 || !std::ranges::all_of(bounds, fits)) return std::nullopt;
  if (*bounds[0].number() > *bounds[1].number()) std::swap(bounds[0], bounds[1]);
  return filled(given.size() > 1 ? given[1] : makeList({}), [&]() -> Term {
    if (isReal) return {std::uniform_real_distribution(*bounds[0].number(), *bounds[1].number())(random)};
    return {std::uniform_int_distribution(*bounds[0].integer(), *bounds[1].integer())(random)};
  });
}

/// Wolfram counts from 1, and from the end with negative numbers.
std::int64_t positionIn(const Terms& items, std::int64_t number) {
  const std::int64_t at = number < 0 ? std::ssize(items) + number : number - 1;
  if (at < 0 || at >= std::ssize(items))
    throw Error(fmt::format("a list of {} elements has no part {}", items.size(), number));
  return at;
}

Result part(const Term& term, std::span<const Term> indices) {
  if (indices.empty()) return term;
  if (!term.list()) return std::nullopt;
  const Terms& items = term.list()->arguments;
  const Term& index = indices.front();
  if (index.integer()) return part(items[positionIn(items, *index.integer())], indices.subspan(1));
  Result chosen = index.name() == "All" ? range({whole(std::ssize(items))}) : index;
  if (const Call* span = index.call("Span"); span && span->arguments.size() == 2) {
    const Term last = span->arguments[1].name() == "All" ? whole(-1) : span->arguments[1];
    if (!span->arguments[0].integer() || !last.integer()) return std::nullopt;
    chosen = range(
        {whole(positionIn(items, *span->arguments[0].integer()) + 1), whole(positionIn(items, *last.integer()) + 1)});
  }
  if (!chosen->list()) return std::nullopt;
  Terms parts;
  for (const Term& each : chosen->list()->arguments) {
    Result one = each.integer() ? part(items[positionIn(items, *each.integer())], indices.subspan(1)) : std::nullopt;
    if (!one) return std::nullopt;
    parts.push_back(std::move(*one));
  }
  return makeList(std::move(parts));
}

Result take(const Terms& items, Arguments given, bool keeps) {
  if (given.size() != 2 || !given[1].integer()) return std::nullopt;
  const std::int64_t count = *given[1].integer();
  const auto cut = items.begin() + (count == 0 ? 0 : positionIn(items, count) + (count > 0 ? 1 : 0));
  return makeList((count >= 0) == keeps ? Terms(items.begin(), cut) : Terms(cut, items.end()));
}

void flatten(const Terms& items, std::int64_t levels, Terms& into) {
  for (const Term& item : items) {
    if (item.list() && levels > 0)
      flatten(item.list()->arguments, levels - 1, into);
    else
      into.push_back(item);
  }
}

Term flattened(const Terms& items, std::int64_t levels) {
  Terms flat;
  flatten(items, levels, flat);
  return makeList(std::move(flat));
}

Result transpose(const Terms& rows, Arguments given) {
  const std::vector<std::uint64_t> sizes = dimensionsOf(given[0]);
  if (given.size() != 1 || sizes.size() < 2) return std::nullopt;
  Terms columns;
  for (std::size_t column = 0; column < sizes[1]; ++column) {
    Terms items;
    for (const Term& row : rows) items.push_back(row.list()->arguments[column]);
    columns.push_back(makeList(std::move(items)));
  }
  return makeList(std::move(columns));
}

Result partition(const Terms& items, Arguments given) {
  if (given.size() != 2 || !given[1].integer() || *given[1].integer() < 1) return std::nullopt;
  const std::int64_t length = *given[1].integer();
  Terms rows;
  for (auto at = items.begin(); items.end() - at >= length; at += length) rows.push_back(makeList({at, at + length}));
  return makeList(std::move(rows));
}

Result insert(Terms items, Arguments given, bool atEnd) {
  if (given.size() != 2) return std::nullopt;
  items.insert(atEnd ? items.end() : items.begin(), given[1]);
  return makeList(std::move(items));
}

Result reshape(const Terms& items, Arguments given) {
  Terms flat;
  flatten(items, kMaxLeaves, flat);
  std::size_t at = 0;
  return given.size() == 2 ? filled(given[1], [&] { return at < flat.size() ? flat[at++] : whole(0); }) : std::nullopt;
}

/// These get the items of their first argument, which is a list, and all the arguments.
const std::map<std::string_view, Result (*)(const Terms&, Arguments)> kOnLists{
    {"Length", [](const Terms& items, Arguments) { return Result(whole(std::ssize(items))); }},
    {"First", [](const Terms& items, Arguments) { return Result(items[positionIn(items, 1)]); }},
    {"Last", [](const Terms& items, Arguments) { return Result(items[positionIn(items, -1)]); }},
    {"Rest", [](const Terms& items, Arguments given) { return take(items, {given[0], whole(1)}, false); }},
    {"Most", [](const Terms& items, Arguments given) { return take(items, {given[0], whole(-1)}, false); }},
    {"Take", [](const Terms& items, Arguments given) { return take(items, given, true); }},
    {"Drop", [](const Terms& items, Arguments given) { return take(items, given, false); }},
    {"Part", [](const Terms&, Arguments given) { return part(given[0], std::span(given).subspan(1)); }},
    {"Prepend", [](const Terms& items, Arguments given) { return insert(items, given, false); }},
    {"Append", [](const Terms& items, Arguments given) { return insert(items, given, true); }},
    {"Transpose", transpose},
    {"Partition", partition},
    {"ArrayReshape", reshape},
    {"Reverse",
     [](const Terms& items, Arguments given) {
       return given.size() == 1 ? Result(makeList({items.rbegin(), items.rend()})) : std::nullopt;
     }},
    {"Join",
     [](const Terms&, Arguments given) {
       return std::ranges::all_of(given, &Term::list) ? Result(flattened(given, 1)) : std::nullopt;
     }},
    {"Flatten",
     [](const Terms& items, Arguments given) {
       return Result(flattened(items, given.back().integer() ? *given.back().integer() : kMaxLeaves));
     }},
    {"Total",
     [](const Terms& items, Arguments given) {
       return given.size() > 1 ? std::nullopt : items.empty() ? whole(0) : applyArithmetic("Plus", items);
     }},
    {"Dimensions",
     [](const Terms&, Arguments given) {
       Terms sizes;
       for (const std::uint64_t size : dimensionsOf(given[0])) sizes.push_back(whole(static_cast<std::int64_t>(size)));
       return Result(makeList(std::move(sizes)));
     }},
};

Result joinStrings(Arguments given, std::string_view separator) {
  Terms parts;
  flatten(given, kMaxLeaves, parts);
  if (!std::ranges::all_of(parts, &Term::text)) return std::nullopt;
  Text joined{.column = parts.empty() ? 1 : parts.front().text()->column};
  for (const Term& each : parts) {
    if (&each != parts.data()) joined.value += separator;
    for (const Text::Mark& mark : each.text()->marks)
      joined.marks.push_back({joined.value.size() + mark.offset, mark.line});
    joined.value += each.text()->value;
    checkedLength(static_cast<double>(joined.value.size()));
  }
  return textTerm(std::move(joined));
}

}  // namespace

Result applyListFunction(std::string_view name, const Terms& arguments, std::mt19937_64& random) {
  if (name == "Range") return range(arguments);
  if (name == "RandomReal" || name == "RandomInteger") return randomNumbers(name == "RandomReal", arguments, random);
  if (name == "ConstantArray" && arguments.size() == 2) return filled(arguments[1], [&] { return arguments[0]; });
  if (name == "StringJoin" || name == "FileNameJoin") return joinStrings(arguments, name == "StringJoin" ? "" : "/");
  if (arguments.empty()) return std::nullopt;
  if (name == "ToString") return textTerm({toString(arguments[0])});
  if (name == "Normal" || name == "ToPackedArray" || name == "Quiet") return arguments[0];
  if (name == "IdentityMatrix" && arguments[0].integer()) {
    std::int64_t at = 0;
    return filled(makeList({arguments[0], arguments[0]}),
                  [&] { return whole(at++ % (*arguments[0].integer() + 1) == 0 ? 1 : 0); });
  }
  const auto found = kOnLists.find(name);
  if (found == kOnLists.end() || !arguments[0].list()) return std::nullopt;
  return found->second(arguments[0].list()->arguments, arguments);
}

}  // namespace gridlens::cudalink
