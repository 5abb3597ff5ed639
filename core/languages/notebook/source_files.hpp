#pragma once

#include <string>
#include <vector>

#include "core/base/encoding.hpp"

// A source is a text file or a part of a Jupyter notebook. Each CUDA program of `lab.ipynb` is a part, named after its
// cell as `lab.ipynb#5`, and all its Python is one more, `lab.ipynb#python`. A lone part needs no name.

namespace gridlens {

/// `path` without the name of a part.
std::string fileOnDisk(const std::string& path);
bool isNotebookPath(const std::string& path);

/// The paths of a notebook's parts if it has several, and else just `path`, also if that cannot be read.
std::vector<std::string> partsOf(const std::string& path);

/// Throws an Error that names the path and the cause. core/base/cell_marks.hpp describes a notebook's text.
TextFile readSource(const std::string& path);
/// Refuses to replace a notebook, of which the text holds only some.
void writeSource(const std::string& path, const TextFile& file);

}  // namespace gridlens
