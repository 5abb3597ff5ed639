#pragma once

#include "core/languages/cuda/code.hpp"

namespace gridlens::cuda {

/// What a kernel's comparisons, such as `row < M`, say about its sizes. Each answer is a list of names, and is empty
/// unless the text settles all of it.
struct IndexBounds {
  const Code* code = nullptr;
  TokenRange body;

  /// The bound of the thread's position on each axis, x first.
  std::vector<std::string> ofThreads(int axes) const;
  /// The shape, if every subscript is `i` or `row * pitch + column` and they all agree.
  std::vector<std::string> ofArray(std::string_view pointer) const;
  /// Whether a loop runs to `pointer[row + 1]`, as over the rows of a sparse matrix.
  bool holdsOffsets(std::string_view pointer) const;
};

}  // namespace gridlens::cuda
