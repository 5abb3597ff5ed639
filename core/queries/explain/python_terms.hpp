#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/queries/explain/phrase.hpp"

namespace gridlens::explaining {

/// The whole numbers that one thread of a Python kernel works out. Some are open choices: the pass of a loop, or a
/// place in a tile. Whatever adds a term returns its number, and throws Unknown for what it cannot work out.
class PythonTerms {
 public:
  using Id = std::size_t;
  struct Unknown {};

  /// Without a name, it shows as its value.
  Id given(std::int64_t value, std::string name = {});
  /// Any number from 0 to below `count`.
  Id choice(Id count);
  /// A variable, or whatever else shows as one value. Its formula is told apart.
  Id named(std::string name, Id formula);
  /// The same value under another name.
  Id renamed(std::string name, Id term);
  /// `operation` is one of Python's binary operators, "min", "max", "cdiv", or "" for the value of `left`.
  /// `pattern` is its text, with $0 and $1 for the operands.
  Id apply(std::string_view operation, Id left, Id right, std::string pattern);
  /// `left + right` and the like, with the parentheses that `right` needs.
  Id combine(Id left, std::string_view sign, Id right);

  std::size_t choices() const;
  /// Tries every combination of the choices, while `tries` lasts. If exactly one fits, the terms keep its values.
  bool solve(const std::function<bool()>& fits, std::int64_t& tries);

  std::int64_t valueOf(Id term) const { return m_values[term]; }
  Phrase phraseOf(Id id) const;
  /// For a lone variable, what it was computed as.
  Id resolved(Id term) const;

 private:
  __extension__ using Wide = __int128;
  enum class Kind { Given, Choice, Named, Operation };
  struct Term {
    Kind kind = Kind::Given;
    std::string text;  // A name or a pattern.
    Id left = 0;
    Id right = 0;
    Wide (*operation)(Wide, Wide) = nullptr;
  };

  Id add(Term term, std::int64_t value = 0);
  /// Calls `visit` for each combination of the choices from `first` on, until it returns false or `tries` runs out.
  bool forEachChoice(Id first, const std::function<bool()>& visit, std::int64_t& tries);

  std::vector<Term> m_terms;  // Each refers only to earlier ones.
  std::vector<std::int64_t> m_values;
};

}  // namespace gridlens::explaining
