#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>

namespace gridlens {

using Tuple = std::array<std::int64_t, 3>;
/// What a constant or an expression of the directives comes to.
using Value = std::variant<std::int64_t, double, Tuple>;

/// A spelling that reads back as the same value: "1000", "2.0", "(32, 8)".
std::string toString(const Value& value);

}  // namespace gridlens
