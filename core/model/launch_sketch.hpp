#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.hpp"

namespace gridlens {

/// A launch in no language's notation.
struct LaunchSketch {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  std::uint64_t sharedBytes = 0;
  std::optional<Dim3> extent;
  std::vector<std::string> arguments;
  bool isTiled = false;  // It is Triton's: the threads of a block share a tile of elements.
};

/// The launch in one notation. `launch` and `index` may have several lines.
struct Translation {
  std::string key;   // "fortran"
  std::string name;  // "CUDA Fortran"
  std::string launch;
  std::string index;
  std::string difference;           // What someone who knows CUDA C++ would get wrong.
  std::vector<std::string> losses;  // What the notation cannot express of this launch.
};

}  // namespace gridlens
