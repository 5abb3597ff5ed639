#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/session/lessons.hpp"

namespace gridlens::cli {

int lessonsCommand(const Options& options) {
  print(session::writeLessonNotebooks(options.files.empty() ? "lessons" : options.files.front()));
  return kExitClean;
}

}  // namespace gridlens::cli
