#pragma once

#include <span>
#include <string_view>

#include "core/base/limits.hpp"

namespace gridlens::fuzz {

/// Takes any bytes. It may throw an Error, and nothing else.
struct Target {
  std::string_view name;
  void (*read)(std::string_view input);
  bool isText = true;
};

std::span<const Target> targets();

/// Small, so that no input is slow for the size that it asks for.
inline constexpr Limits kLimits{.memoryBytes = 1 << 20};

/// Runs the first kernel of a module of PTX on buffers of its own. The three bytes after an opening "//" choose the
/// launch.
void runModule(std::string_view input);

}  // namespace gridlens::fuzz
