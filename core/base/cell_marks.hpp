#pragma once

#include <optional>
#include <string>
#include <string_view>

// In the text that a notebook becomes, a comment on a line of its own comes before the lines of each cell:
// `# %% cell 3` in Python, and `// %% cell 3, from line 2` in CUDA C++. The text starts with one.

namespace gridlens {

/// Both count from 1, and cells of prose count too, as in JupyterLab.
struct CellLine {
  int cell = 0;
  int line = 1;
};

/// Without a line end. `comment` is "#" or "//".
std::string cellMark(std::string_view comment, CellLine next);
/// The place of the line after this one, if this one is a mark.
std::optional<CellLine> readCellMark(std::string_view line);

bool isPythonNotebook(std::string_view text);
/// Where a line of the text stands in its notebook, if it came from one.
std::optional<CellLine> cellLineOf(std::string_view text, int line);

}  // namespace gridlens
