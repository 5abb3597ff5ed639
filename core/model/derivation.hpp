#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gridlens {

/// How one thread came to a value: a formula of the source, and the same for each variable in it.
struct Derivation {
  enum class Kind {
    Number,
    Test,  // The condition of an `if` or a loop.
    Mask,  // Of a Triton load. It has no `values`, since a thread holds several places of a tile.
  };

  Kind kind = Kind::Number;
  std::string name;                     // Of a variable: "i". Empty at the root.
  std::string formula;                  // "y * width + x"
  std::string values;                   // "20 * 37 + 36"
  std::string result;                   // "776", or for a test "false".
  std::optional<std::int64_t> wrapsTo;  // What a 32-bit address makes of the result.
  std::vector<Derivation> variables;    // Each is listed once in the whole tree.

  bool operator==(const Derivation&) const = default;
};

/// One sentence, cut before each variable: {"y * w + x = 2 * 8 + 3 = 19,", "where y = …", "and x = …"}.
std::vector<std::string> clausesOf(const Derivation& derivation);
/// That sentence in one piece.
std::string toString(const Derivation& derivation);

}  // namespace gridlens
