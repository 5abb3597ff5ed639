// The commands run and sweep.

#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/session/advising.hpp"
#include "core/session/grading.hpp"
#include "core/session/runs.hpp"

namespace gridlens::cli {
namespace {

int gradeAll(const Options& options, const session::Job& job) {
  const auto [answer, allRan] = session::grade(options.files, options.source, job, formatOf(options), print);
  const int status = tell(answer);
  return allRan ? status : kExitCannotRun;
}

}  // namespace

int runCommand(const Options& options) {
  const bool isGrading = session::namesSeveral(options.files);
  if (isGrading && !options.check.dumpFolder.empty())
    throw Error("--dump takes one experiment, since buffers of several would share names");
  session::CheckRequest request = options.check;
  request.hints = !isGrading || options.json;
  const auto job = [&](Source source) {
    source.readsInput = !isGrading && isatty(STDIN_FILENO) == 0;  // Its prompts would show only after it has ended.
    return session::check(source, options.run, request, formatOf(options), ProgressLine().listener());
  };
  return isGrading ? gradeAll(options, job) : answerFor(options, job);
}

int sweepCommand(const Options& options) {
  const auto job = [&](const Source& source) {
    return session::sweepReport(source, options.run, options.vary, formatOf(options), ProgressLine().listener());
  };
  return session::namesSeveral(options.files) ? gradeAll(options, job) : answerFor(options, job);
}

}  // namespace gridlens::cli
