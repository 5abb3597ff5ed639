#include "core/model/value.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gridlens {

std::string toString(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* tuple = std::get_if<Tuple>(&value)) {
    const auto [x, y, z] = *tuple;
    return z == 1 ? fmt::format("({}, {})", x, y) : fmt::format("({}, {}, {})", x, y, z);
  }
  const double real = std::get<double>(value);
  if (!std::isfinite(real)) return std::isnan(real) ? "NAN" : real < 0 ? "-INFINITY" : "INFINITY";
  const std::string text = fmt::format("{}", real);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace gridlens
