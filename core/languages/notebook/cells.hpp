#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridlens::notebook {

/// A cell of code.
struct Cell {
  int number = 0;                  // From 1, among cells of any kind.
  std::vector<std::string> lines;  // None of them reads as a mark of core/base/cell_marks.hpp.
  std::vector<std::string> magic;  // The words of its `%%` line, if it starts with one.
  std::size_t body = 0;            // The index of the line after that.

  /// Whether its magic is among `names`, which single spaces separate.
  bool has(std::string_view names) const;
  /// What `%%writefile` or nvcc4jupyter's `%%cuda_group_save` saves it as, without folders. Else empty.
  std::string savedName() const;
};

/// Throws an Error for `path` unless this is a notebook for a Python kernel, with some code.
std::vector<Cell> readCells(std::string_view text, const std::string& path);

/// Split at spaces, but not within quotes, which are taken off.
std::vector<std::string> shellWords(std::string_view line);

}  // namespace gridlens::notebook
