#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/grading.hpp"
#include "app/cli/terminal.hpp"
#include "core/advice/hints.hpp"
#include "core/advice/hosted_hints.hpp"
#include "core/device/hosted_run.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/platform/files.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/hardware_report.hpp"
#include "core/report/report.hpp"

namespace gridlens::cli {
namespace {

namespace fs = std::filesystem;

struct TimedRun {
  Run run;
  std::optional<double> compileSeconds;  // With --timing.
  std::vector<CountedLaunch> traffic;    // With --traffic.
};

TimedRun runHostCode(const Source& source, const Options& options, bool withHints) {
  HostedRun hosted = runHosted(source, options.run);
  if (withHints) addHints(hosted, source);
  auto traffic = options.hardware.traffic ? countLaunches(hosted) : std::vector<CountedLaunch>();
  return {std::move(hosted.summary), options.timing ? std::optional(hosted.summary.compileSeconds) : std::nullopt,
          std::move(traffic)};
}

TimedRun runTimed(const Source& source, const Options& options, bool withHints) {
  if (isHosted(source)) return runHostCode(source, options, withHints);
  Run run = runSource(source, options.run, {}, ProgressLine().listener());
  const double compileSeconds = run.compileSeconds;
  if (withHints) addHints(run, source);
  auto traffic = options.hardware.traffic ? countLaunches(run) : std::vector<CountedLaunch>();
  return {std::move(run), options.timing ? std::optional(compileSeconds) : std::nullopt, std::move(traffic)};
}

void dumpBuffers(const Run& run, const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error("cannot make this folder: " + failure.message(), folder);
  for (std::size_t index = 0; index < run.arrays.size(); ++index) {
    const Array& array = run.plan->arrays[index];
    if (array.kind != ArrayKind::Buffer) continue;
    const SharedBytes& contents = run.arrays[index].contents;
    writeFile(folder / (array.name + ".bin"), contents ? std::string_view(contents->as<char>(), array.bytes()) : "");
  }
}

int runOne(Source source, const Options& options) {
  source.readsInput = isatty(STDIN_FILENO) == 0;  // Its prompts would show only after it has ended.
  const auto [run, compileSeconds, traffic] = runTimed(source, options, true);
  if (!options.dumpFolder.empty()) dumpBuffers(run, options.dumpFolder);
  print(options.json ? withTraffic(jsonReport(run, compileSeconds), traffic) : textReport(run, styleOf(stdout)));
  for (const CountedLaunch& launch : traffic)
    if (!options.json) print('\n' + textReport(launch));
  if (compileSeconds && !options.json)
    print(fmt::format("Compiled in {:.3f} s, executed in {:.3f} s.\n", *compileSeconds, run.executeSeconds));
  return run.verdict().passes() ? kExitClean : kExitFindings;
}

Mark markOne(const Source& source, const Options& options) {
  const auto [run, compileSeconds, traffic] = runTimed(source, options, options.json);
  return {run.verdict().passes(),
          verdictText(run) + (run.plan->proposal.empty() ? "" : "; it has no directives of its own"),
          options.json ? withTraffic(jsonReport(run, compileSeconds), traffic) : ""};
}

}  // namespace

int runCommand(const Options& options) {
  if (!isGrading(options))
    return withSource(options, options.files[0], [&](const Source& source) { return runOne(source, options); });
  if (!options.dumpFolder.empty())
    throw Error("--dump takes one experiment, since buffers of several would share names");
  return gradeAll(options, [&](const Source& source) { return markOne(source, options); });
}

}  // namespace gridlens::cli
