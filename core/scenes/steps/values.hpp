#pragma once

#include <string>
#include <variant>

#include "core/model/trace.hpp"

namespace gridlens::scenes {

/// A value of a trace. A pointer is a text such as "&a[3]", a `float4` is a list, and a struct is nothing.
using TracedValue =
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double, std::string, std::vector<double>>;

/// `bytes` may be null.
TracedValue elementValue(const Array& array, const std::byte* bytes);
TracedValue fieldValue(const Trace& trace, const Trace::Field& field, std::uint64_t bits);

/// Empty for nothing.
std::string exactText(const TracedValue& value);
/// With about four digits, for a cell.
std::string shortText(const TracedValue& value);

/// "0-7, 16, 24", or "0, 2, …, 30" where they are evenly spaced. Lane 0 has the number `first`.
std::string numbersText(LaneMask lanes, unsigned first);

}  // namespace gridlens::scenes
