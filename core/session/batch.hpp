#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/model/run.hpp"
#include "core/session/session.hpp"

// Work on strangers' files. Each gets a confined process of its own: this program again, with the same arguments after
// `--job FILE`.

namespace gridlens::session {

enum class Confining {
  Required,  // Without Landlock and seccomp, nothing runs.
  Optional,  // As far as the machine allows.
  Off,
};

struct Batch {
  std::vector<std::string> words;  // This program's arguments.
  std::string job;                 // Set in a child: the file that says what it is to do.
  Confining confining = Confining::Required;
  std::vector<std::string> data;  // More files and folders that may be read.
};

using Tell = std::function<void(std::string_view)>;

/// Whether these are several files, or a folder.
bool namesSeveral(const std::vector<std::string>& paths);

struct BatchAnswer {
  Answer answer;
  bool allRan = true;
};

/// Has the job done for each file and each experiment in a folder. One file's faults never stop the others. Unless the
/// format is JSON, `tell` gets a line for each. Throws an Error for a bad folder, or if they cannot be confined.
BatchAnswer answerEach(const std::vector<std::string>& paths, const Source& flags, const RunOptions& options,
                       const Batch& batch, Format format, const Tell& tell, const Progress& progress);
/// The child's side of that.
void answerOne(const Batch& batch, const Source& flags, const Job& job, const Tell& tell);

}  // namespace gridlens::session
