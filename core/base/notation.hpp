#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/dim3.hpp"

namespace gridlens {

/// One to three whole numbers: "32,8", "32x8", "32 × 8", "32 8", "dim3(32, 8)", "(32, 8)", "{32, 8}" or "[32, 8]".
/// Axes left out are `missing`: 1 for a size, 0 for an index.
std::optional<Dim3> parseDim3(std::string_view text, std::uint64_t missing = 1);

/// As a launch spells it: "256" or "dim3(32, 8)".
std::string cudaText(const Dim3& size);

/// How many axes a size uses: 1, 2 or 3.
constexpr int rankOf(const Dim3& size) { return size.z != 1 ? 3 : size.y != 1 ? 2 : 1; }

constexpr char axisName(int axis) { return static_cast<char>('x' + axis); }

}  // namespace gridlens
