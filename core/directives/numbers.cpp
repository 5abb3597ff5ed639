#include "core/directives/numbers.hpp"

#include <cstring>
#include <type_traits>

namespace gridlens {

std::size_t storeCells(Scalar type, std::span<const Cell> cells, bool real, std::byte* elements) {
  if (type == Scalar::Bool) {
    for (std::size_t at = 0; at < cells.size(); ++at)
      elements[at] = static_cast<std::byte>(real ? realOf(cells[at]) != 0 : cells[at] != 0);
    return cells.size();
  }
  return visitScalar(type, [&]<class T>(T) {
    const auto put = [&](std::size_t at, auto number) {
      const auto element = static_cast<T>(number);
      std::memcpy(elements + at * sizeof element, &element, sizeof element);
    };
    if (!real) {
      for (std::size_t at = 0; at < cells.size(); ++at) put(at, cells[at]);
      return cells.size();
    }
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const double number = realOf(cells[at]);
      if (std::is_floating_point_v<T> || (std::is_same_v<T, std::uint64_t> && number >= 0 && number < 0x1p64))
        put(at, number);
      else if (number >= -0x1p63 && number < 0x1p63)
        put(at, static_cast<std::int64_t>(number));
      else
        return at;
    }
    return cells.size();
  });
}

bool storeValue(Scalar type, const Value& value, std::byte* element) {
  if (std::holds_alternative<Tuple>(value)) return false;
  const auto* real = std::get_if<double>(&value);
  const Cell cell = real != nullptr ? cellOf(*real) : std::get<std::int64_t>(value);
  return storeCells(type, {&cell, 1}, real != nullptr, element) == 1;
}

Cell loadCell(Scalar type, const std::byte* element) {
  return visitScalar(type, [&]<class T>(T number) {
    std::memcpy(&number, element, sizeof number);
    return std::is_floating_point_v<T> ? cellOf(static_cast<double>(number)) : static_cast<Cell>(number);
  });
}

}  // namespace gridlens
