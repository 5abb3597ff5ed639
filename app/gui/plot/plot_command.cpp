#include "app/gui/plot/plot_command.hpp"

#include <QApplication>
#include <QLoggingCategory>

#include "app/cli/terminal.hpp"
#include "app/gui/views/drawing/board.hpp"
#include "app/gui/views/pictures/placement_picture.hpp"
#include "app/gui/views/wording.hpp"
#include "core/device/hosted_run.hpp"
#include "core/engine/execute.hpp"
#include "core/languages/make_plan.hpp"

namespace gridlens::gui {
namespace {

Colouring colouringOf(const cli::Options::Plot& wanted) {
  if (wanted.colorBy == "program") return Colouring::Block;
  QStringList names;
  for (int each = 0; each < kColourings; ++each) {
    const auto colouring = static_cast<Colouring>(each);
    const bool applies = wanted.view == "elements" || (wanted.view == "tiling" && isOfThread(colouring)) || each == 0;
    if (!applies) continue;
    if (nameOf(colouring) == qs(wanted.colorBy)) return colouring;
    names << nameOf(colouring);
  }
  for (const char* name : kPlacementColourings) {
    if (wanted.view != "tiling") break;
    if (name == wanted.colorBy) return Colouring::Block;
    names << name;
  }
  throw Error("for the " + wanted.view + " view --color-by takes " + names.join(", ").toStdString() + ", not '" +
              wanted.colorBy + "'");
}

std::size_t launchOf(const Run& run, const cli::Options& options) {
  const std::size_t launches = run.plan->launches.size();
  if (options.launch.value_or(0) >= launches) {
    throw Error("there is no launch " + std::to_string(options.launch.value_or(0)) + "; the experiment has " +
                    std::to_string(launches) + ", counted from 0",
                run.plan->file);
  }
  if (options.launch) return *options.launch;

  // A buffer asked for by name is best seen in a launch that uses it.
  const auto named = options.plot.buffers.empty() ? std::nullopt : run.plan->findArray(options.plot.buffers.front());
  for (const Finding& finding : run.findings)
    if (finding.severity == Severity::Error && finding.launch && (!named || finding.array == named))
      return *finding.launch;
  for (std::size_t launch = 0; named && launch < launches; ++launch)
    if (std::ranges::count(run.launches[launch].arraysWritten, *named) > 0) return launch;
  for (std::size_t launch = 0; named && launch < launches; ++launch)
    if (std::ranges::count(arraysOfLaunch(*run.plan, launch), *named) > 0) return launch;
  return 0;
}

/// Of host code's launches, one that wrote the buffer asked for, unless another has an error in it.
Run captureOf(const Source& source, const cli::Options& options) {
  HostedRun hosted = runHosted(source, options.run, options.launch);
  if (options.launch || options.plot.buffers.empty()) return hosted.pick(options.launch).run;
  const auto rank = [&](const Capture& capture) {
    const auto array = capture.run.plan->findArray(options.plot.buffers.front());
    return std::tuple(!array, std::ranges::count(capture.run.findings, array, &Finding::array) == 0,
                      std::ranges::count(capture.run.launches[0].arraysWritten, array.value_or(0)) == 0);
  };
  std::ranges::stable_sort(hosted.captures, {}, rank);
  hosted.captures.resize(std::min<std::size_t>(hosted.captures.size(), 1));
  return hosted.pick(std::nullopt).run;
}

std::vector<std::size_t> arraysOf(const Subject& subject, const std::vector<std::string>& names) {
  const LaunchPlan& plan = subject.plan();
  std::vector<std::size_t> arrays;
  for (const std::string& name : names) {
    const auto array = subject.findArray(name);
    if (!array) {
      std::string known;
      for (const Array& each : plan.arrays) known += (known.empty() ? "; the arrays are " : ", ") + each.name;
      throw Error(QString("there is no array '%1'%2").arg(qs(name), qs(known)).toStdString(), plan.file);
    }
    if (std::ranges::count(arrays, *array) == 0) arrays.push_back(*array);
  }
  if (const auto telling = mostTellingArray(*subject.run, subject.index); telling && names.empty()) return {*telling};
  return arrays;
}

std::optional<std::uint64_t> blockOf(const Subject& subject, const std::optional<Dim3>& block) {
  if (!block) return std::nullopt;
  const Dim3& grid = subject.launch().grid;
  if (!isWithin(*block, grid))
    throw Error("there is no block " + indexText(*block, {2, 2, 2}) + " in a grid of " + sizeText(grid),
                subject.plan().file);
  return grid.linear(*block);
}

void checkSlice(const Sheet& sheet, std::optional<std::uint64_t> slice) {
  std::uint64_t depth = 1;
  for (const SharedPicture& picture : sheet.pictures) depth = std::max(depth, picture->layout.size().z);
  if (slice >= depth)
    throw Error("there is no slice " + std::to_string(*slice) + "; the last is " + std::to_string(depth - 1));
}

Sheet sheetOf(const Subject& subject, const cli::Options& options, Colouring colouring) {
  const cli::Options::Plot& wanted = options.plot;
  const auto block = blockOf(subject, options.block);
  if (wanted.view == "tiling" && subject.plan().language == Language::Triton)
    throw Error("a Triton thread has no position of its own to draw; --view elements shows each program's tile");
  if (const auto* placement = std::ranges::find(kPlacementColourings, wanted.colorBy);
      placement != kPlacementColourings.end())
    return placementSheet(subject.tiling(), placement - kPlacementColourings.begin(), subject.diagnosticOptions());
  if (wanted.view == "tiling")
    return tilingSheet(subject.tiling(), {colouring, wanted.slice}, std::nullopt, subject.diagnosticOptions());
  if (wanted.view == "threads") {
    const auto grid = gridPicture(subject);
    return threadSheet(subject, grid, block.value_or(grid->mostTellingBlock()));
  }
  ElementQuery query{subject.index, arraysOf(subject, wanted.buffers)};
  query.sharedBlock = block.value_or(mostTellingBlock(*subject.run, subject.index, query.arrays));
  const ElementStyle style{colouring, wanted.readers ? Side::Read : Side::Write,
                           static_cast<std::int64_t>(wanted.rowLength), wanted.slice};
  return elementSheet(subject, mapElements(*subject.run, query), style);
}

}  // namespace

void plot(const Source& source, const cli::Options& options) {
  const cli::Options::Plot& wanted = options.plot;
  // Wrong usage is told before a long run.
  Plot::formatOf(qs(wanted.out));
  const Colouring colouring = colouringOf(wanted);

  RunOptions runOptions = options.run;
  const auto run = [&] {
    if (isHosted(source)) return std::make_shared<const Run>(captureOf(source, options));
    const cli::ProgressLine progress(runOptions);
    return std::make_shared<const Run>(execute(makePlan(source), runOptions));
  }();
  Sheet sheet = sheetOf({run, run->plan->resumed ? 0 : launchOf(*run, options)}, options, colouring);
  checkSlice(sheet, wanted.slice);
  Board board;
  board.setPictures(std::move(sheet.pictures), std::move(sheet.heading));
  board.exportTo(qs(wanted.out), {static_cast<int>(wanted.size.x), static_cast<int>(wanted.size.y)});
}

int plotCommand(const cli::Options& options) {
  // A desktop's theme would want its display, and would make the picture differ from machine to machine.
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("QT_QPA_PLATFORMTHEME");
  // Qt warns of what a server lacks, such as XDG_RUNTIME_DIR, though a picture needs none of it.
  QLoggingCategory::setFilterRules("default.warning=false");
  std::string name = "gridlens";
  std::array<char*, 2> argv{name.data(), nullptr};
  int argc = 1;
  const QApplication application(argc, argv.data());
  return cli::withSource(options, options.files.back(), [&](const Source& source) {
    plot(source, options);
    return cli::kExitClean;
  });
}

}  // namespace gridlens::gui
