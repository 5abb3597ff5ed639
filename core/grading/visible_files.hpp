#pragma once

#include <filesystem>
#include <set>

#include "core/grading/assignment.hpp"
#include "core/platform/confinement.hpp"

// Which files a confined run may read. Every path here is canonical.

namespace gridlens::grading {

using Path = std::filesystem::path;
using Paths = std::set<Path>;

/// With its links resolved, as far as it exists.
Path realPathOf(const Path& path);

/// The same for its folder alone: the file itself may be a link that a student made.
Path placeOf(const Path& file);

/// What the command line names: `data`, the folders of -I, and those of host code's arguments that are files.
Paths filesNamedBy(const Source& flags, const std::vector<std::string>& data);
/// The system, gridlens, the CUDA toolkit and the compilers.
Paths toolFiles();

/// What a Python needs in order to start with another home folder.
struct PythonSetUp {
  Paths files;
  std::vector<std::string> environment;
};

/// Empty where there is no Python, which each file that needs one will say.
PythonSetUp findPythonSetUp();

/// Its headers, and the files and folders that its strings and imports name.
Paths dataOf(const Assignment& assignment);

/// Hidden files are left out, for the folder may be somebody's home.
Paths filesIn(const Path& folder);

/// Lets it read `root`, but none of `secrets`.
void allowReading(Confinement& confinement, const Path& root, const Paths& secrets);

}  // namespace gridlens::grading
