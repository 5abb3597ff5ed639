#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/directives/expression.hpp"

namespace gridlens {

/// A 64-bit integer or the bits of a double. Which of them is known for a whole run of cells.
using Cell = std::int64_t;

constexpr double realOf(Cell cell) { return std::bit_cast<double>(cell); }
constexpr Cell cellOf(double real) { return std::bit_cast<Cell>(real); }

/// Converts cells to elements as C would: integers wrap and fractions are cut off. Returns how many it stored, which
/// is short of all at a NaN or a double beyond 64 bits that is meant for an integer.
std::size_t storeCells(Scalar type, std::span<const Cell> cells, bool real, std::byte* elements);
/// The same for one value. A tuple is never stored.
bool storeValue(Scalar type, const Value& value, std::byte* element);

/// Real if the type is floating.
Cell loadCell(Scalar type, const std::byte* element);

}  // namespace gridlens
