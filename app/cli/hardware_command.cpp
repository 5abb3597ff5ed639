// The commands occupancy, traffic and shapes.

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/words.hpp"
#include "core/device/hosted_run.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/hardware/hardware_wording.hpp"
#include "core/queries/judge/judge.hpp"
#include "core/report/hardware_report.hpp"

namespace gridlens::cli {
namespace {

std::size_t chosenLaunch(const LaunchPlan& plan, const Options& options) {
  const std::size_t launch = options.launch.value_or(0);
  if (launch >= plan.launches.size())
    throw Error(
        fmt::format("there is no launch {}; the experiment has {}, counted from 0", launch, plan.launches.size()),
        plan.file);
  return launch;
}

/// The run that holds the chosen launch, with no traffic yet. It ran on the CPU, whatever its options ask for.
CountedLaunch runChosenLaunch(const Source& source, const Options& options) {
  RunOptions onCpu = options.run;
  onCpu.backend = Backend::Cpu;
  const std::size_t number = options.launch.value_or(0);
  std::size_t launch = 0;
  Run run;
  if (isHosted(source)) {
    run = runHosted(source, onCpu, number).pick(number).run;
  } else {
    const auto plan = makePlan(source);
    launch = chosenLaunch(*plan, options);
    run = runPlan(source, plan, onCpu, {}, ProgressLine().listener());
  }
  run.options.backend = options.run.backend;
  return {std::make_shared<const Run>(std::move(run)), launch, number};
}

/// The options replace what the kernel and its launch say, to ask "what if".
int printOccupancy(gpu::BlockDemand demand, const LaunchPlan* plan, std::size_t launch, const Options& options) {
  const HardwareOptions& given = options.hardware;
  if (options.block) demand.threads = std::min<Count>(options.block->volume(), ~std::uint64_t{0});
  demand.kernel.registers = given.registers.value_or(demand.kernel.registers);
  demand.dynamicSharedBytes = given.sharedBytes.value_or(demand.dynamicSharedBytes);
  demand.optsIn |= given.optsIn;
  std::optional<Dim3> grid = options.grid;
  if (grid) {
    if (const auto refusal = checkLaunch(*options.run.device, *grid, {})) throw Error(refusal->reason);
  } else if (plan) {
    const Launch& launched = plan->launches[launch];
    grid = options.block ? gridForBlock(launched, *options.block) : launched.grid;
  }

  LaunchOccupancy study =
      studyOccupancy(*options.run.device, demand, grid, plan ? mostThreadsOf(*plan, launch) : std::nullopt);
  if (plan) study.kernel = plan->launches[launch].kernel;
  print(options.json ? jsonReport(study) : textReport(study));
  return kExitClean;
}

const SiteTraffic* chosenSite(const LaunchPlan& plan, const LaunchTraffic& traffic, const HardwareOptions& given) {
  const SiteTraffic* worst = nullptr;
  for (const SiteTraffic& each : traffic.sites) {
    const bool matches = (given.line == 0 || each.site.line == given.line) &&
                         (given.buffer.empty() || arrayName(plan, each.site.array) == given.buffer) &&
                         (given.operation.empty() || toString(each.site.operation) == given.operation);
    if (matches && (!worst || each.cost.excess() > worst->cost.excess())) worst = &each;
  }
  if (!worst && (given.line != 0 || !given.buffer.empty() || !given.operation.empty()))
    throw Error(fmt::format("the launch makes no {}{}{}", given.operation.empty() ? "access" : given.operation,
                            given.buffer.empty() ? "" : " of " + given.buffer, given.line == 0 ? "" : " on this line"),
                plan.file, given.line);
  return worst;
}

WarpStudy studyWarp(const Run& run, std::size_t launch, const SiteTraffic& chosen, const Options& options) {
  const Launch& launched = run.plan->launches[launch];
  const HardwareOptions& given = options.hardware;
  WarpId warp = chosen.costliest;
  if (options.block || given.warp) {
    const Dim3 block = options.block.value_or(kOrigin);
    if (block.x >= launched.grid.x || block.y >= launched.grid.y || block.z >= launched.grid.z)
      throw Error(fmt::format("a grid of {} has no block {}", sizeText(launched.grid), indexText(block, {2, 2, 2})),
                  run.plan->file);
    warp = {launched.grid.linear(block), given.warp.value_or(0) * kWarpSize};
  }
  WarpStudy study{requestsOf(run, launch, chosen.site, warp)};
  study.shown = given.request.value_or(costliestOf(study.requests));
  if (study.shown >= study.requests.size())
    throw Error(
        fmt::format("{} makes {} for the {} on this line, and --request counts from 0", warpText(launched, warp),
                    counted(study.requests.size(), "request"), siteText(*run.plan, chosen.site)),
        run.plan->file, chosen.site.line);
  return study;
}

int printTraffic(const Source& source, const Options& options) {
  CountedLaunch counted = runChosenLaunch(source, options);
  const Run& run = *counted.run;
  const std::size_t launch = counted.launch;
  if (!run.launches[launch].ran)
    throw Error("this launch does not run; 'gridlens run' says why", source.file, run.plan->launches[launch].line);
  counted.traffic = countTraffic(run, launch).back();
  const SiteTraffic* chosen = chosenSite(*run.plan, counted.traffic, options.hardware);
  const WarpStudy warp = chosen ? studyWarp(run, launch, *chosen, options) : WarpStudy();
  print(options.json ? jsonReport(counted, warp)
                     : textReport(counted) + (chosen ? '\n' + textReport(*run.plan, launch, warp) : ""));
  return kExitClean;
}

ShapeCriterion criterionNamed(const std::string& name) {
  // In the order of ShapeCriterion.
  constexpr auto kNames = std::to_array<std::string_view>({"score", "idle", "occupancy", "traffic", "measured"});
  const auto* const known = std::ranges::find(kNames, name);
  if (known == kNames.end()) throw Error("--by takes score, idle, occupancy, traffic or measured, not '" + name + "'");
  return static_cast<ShapeCriterion>(known - kNames.begin());
}

int printShapes(const Source& source, const Options& options, ShapeCriterion criterion) {
  const CountedLaunch chosen = runChosenLaunch(source, options);
  const ShapeRanking ranking = rankShapes(source, *chosen.run, chosen.launch, ProgressLine().listener());
  if (ranking.order(criterion).empty() && !ranking.order(ShapeCriterion::Score).empty())
    throw Error("--by measured needs times, and no shape was timed on a GPU");
  print(options.json ? jsonReport(ranking, criterion) : textReport(ranking, criterion));
  return kExitClean;
}

}  // namespace

int occupancyCommand(const Options& options) {
  if (options.files.empty()) {
    if (!options.block) throw Error("occupancy needs a FILE, or --block 256 with --registers and --shared");
    return printOccupancy({.kernel = {.registers = 32}}, nullptr, 0, options);
  }
  return withSource(options, options.files.back(), [&](const Source& source) {
    const bool isHost = isHosted(source);  // Only then does anything need to run.
    const auto plan = isHost ? runChosenLaunch(source, options).run->plan : makePlan(source);
    const std::size_t launch = isHost ? 0 : chosenLaunch(*plan, options);
    return printOccupancy(demandOf(*plan, launch, *options.run.device), plan.get(), launch, options);
  });
}

int trafficCommand(const Options& options) {
  return withSource(options, options.files.back(), [&](const Source& source) { return printTraffic(source, options); });
}

int shapesCommand(const Options& options) {
  const ShapeCriterion criterion = criterionNamed(options.hardware.rankBy);
  return withSource(options, options.files.back(),
                    [&](const Source& source) { return printShapes(source, options, criterion); });
}

}  // namespace gridlens::cli
