#pragma once

#include <string>
#include <vector>

#include "core/languages/notebook/cells.hpp"

namespace gridlens::notebook {

/// Whether the cell is CUDA C++ that runs by itself, and is no header. A saved file that only Python loads is none.
bool isCudaProgram(const Cell& cell, const std::vector<Cell>& all);

/// Whether a command gives nvcc a .cu file that no cell saves.
bool buildsOtherFiles(const std::vector<Cell>& all);

/// The cell as a file: with the cells that it includes in their places, and with the macros and constants that its
/// magic or its nvcc command sets. Throws an Error for `path` if it has an option that the text cannot hold.
std::string cudaTextOf(const Cell& cell, const std::vector<Cell>& all, const std::string& path);

}  // namespace gridlens::notebook
