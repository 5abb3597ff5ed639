#pragma once

#include <functional>

#include "app/cli/options.hpp"

namespace gridlens::cli {

/// How one file did.
struct Mark {
  bool passed = false;
  std::string verdict;  // One line.
  std::string report;   // Needed only with --json.
};

/// Whether the options name several files, or a folder.
bool isGrading(const Options& options);

/// Marks each file and each experiment in a folder, prints the marks, and returns the exit status. One file's faults
/// never stop the others.
int gradeAll(const Options& options, const std::function<Mark(const Source&)>& mark);

}  // namespace gridlens::cli
