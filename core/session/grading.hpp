#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/session/session.hpp"

namespace gridlens::session {

/// Whether these are several files, or a folder.
bool namesSeveral(const std::vector<std::string>& paths);

struct Grading {
  Answer answer;
  bool allRan = true;
};

/// Does the job for each file and each experiment in a folder, with the flags of `flags`. One file's faults never stop
/// the others. Unless the format is JSON, `tell` gets a line as each is graded. Throws an Error for a bad folder.
Grading grade(const std::vector<std::string>& paths, const Source& flags, const Job& job, Format format,
              const std::function<void(std::string_view)>& tell);

}  // namespace gridlens::session
