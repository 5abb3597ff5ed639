#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "core/directives/experiment.hpp"

namespace gridlens::cuda {

/// An expression of the source that hands its value to `explain` whenever it is evaluated, and otherwise acts as
/// before: `a[i]` is compiled as `a[tap<7>(i)]`. See resources/headers/value_taps.h.
struct ValueTap {
  enum class Kind {
    Operand,    // A name, a call or an element: it shows as one value.
    Formula,    // Operands and what stands between them.
    Step,       // `i += stride`, `i++`. Its formula, if any, is the amount.
    Guard,      // The whole condition of an `if` or a loop. Its parts are the operands of && and ||.
    Condition,  // Not for `explain`: it tells whether the lanes of a warp agree. See Source::tapsConditions.
  };
  /// Text, or another tap by its number.
  using Part = std::variant<std::string, std::size_t>;

  Kind kind = Kind::Operand;
  std::string text;
  std::vector<Part> parts;
  /// The variable or function result that an operand reads, or that a formula or a step gives a value.
  std::string variable;
  /// For a subscript, the pointer that it applies to.
  std::optional<std::size_t> base;
  /// The subscript or parenthesised formula that an operand ends in: what a pointer was made from.
  std::optional<std::size_t> inner;
  int direction = 1;            // Of a step.
  bool yieldsOldValue = false;  // `i++`
  bool skipsWhenFalse = false;  // Whether a guard, with that value, keeps a thread from code that may touch memory.
  bool skipsWhenTrue = false;
  int line = 0;  // 0 in a header, unless `header` names that.

  // Of a condition.
  std::string keyword;  // As in Branch.
  std::string header;
};

struct TappedSource {
  Source source;
  std::map<std::string, std::string> headers;  // By absolute path.
  std::vector<ValueTap> taps;
};

enum class TapReach { OwnFile, LocalHeaders };

/// The source with taps in its device functions. Every line keeps its number, and every access stays as it is.
/// A template's types are not known until it is used, so a rare source does not compile afterwards.
TappedSource addValueTaps(const Source& source, TapReach reach, const std::stop_token& stop);

struct TappedPlan {
  std::shared_ptr<const LaunchPlan> plan;
  std::vector<ValueTap> taps;
};

}  // namespace gridlens::cuda
