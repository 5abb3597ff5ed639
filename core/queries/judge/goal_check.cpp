#include "core/queries/judge/goal_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/words.hpp"
#include "core/directives/goals.hpp"
#include "core/model/hardware_wording.hpp"
#include "core/queries/hardware/divergence.hpp"
#include "core/queries/hardware/launch_occupancy.hpp"
#include "core/queries/hardware/traffic.hpp"

namespace gridlens {
namespace {

using Measure = Goal::Measure;

void add(Run& run, Finding finding) {
  finding.kind = FindingKind::MissedGoal;
  if (std::ranges::count(run.findings, keyOf(finding), keyOf) == 0) run.findings.push_back(std::move(finding));
}

AccessKind accessOf(const AccessSite& site) {
  if (site.operation == Operation::Atomic) return AccessKind::Atomic;
  const bool writes = site.operation == Operation::Store || (site.operation == Operation::Copy && site.isShared);
  return writes ? AccessKind::Write : AccessKind::Read;
}

void checkSites(Run& run, std::size_t launch, const Goal& goal, const LaunchTraffic& traffic) {
  const bool isShared = goal.measure == Measure::Wavefronts;
  for (const auto& [site, cost, costliest] : traffic.sites) {
    if (site.isShared != isShared || cost.unitsPerRequest() <= goal.bound) continue;
    add(run,
        {.launch = launch,
         .access = accessOf(site),
         .buffer = arrayName(*run.plan, site.array),
         .line = site.line,
         .message =
             fmt::format("the {} takes {} {}s a request, but line {} expects at most {:g}", siteText(*run.plan, site),
                         averageText(cost.unitsPerRequest()), unitName(isShared), goal.line, goal.bound),
         .hint = isShared ? "Lanes that want different words of one bank take turns. Words 32 apart share a bank."
                          : "A warp takes the fewest sectors when neighbouring lanes touch neighbouring elements."});
  }
}

void checkOccupancy(Run& run, std::size_t launch, const Goal& goal, const std::stop_token& stop) {
  const LaunchOccupancy study = studyOccupancy(*run.plan, launch, *run.options.device, stop);
  if (study.occupancy.share >= goal.bound) return;
  add(run, {.launch = launch,
            .line = goal.line,
            .message = fmt::format("the occupancy is {}, but this line expects at least {}",
                                   percentText(study.occupancy.share), percentText(goal.bound)),
            .hint = fitText(study)});
}

void checkIdle(Run& run, std::size_t launch, const Goal& goal, const LaunchTraffic& traffic) {
  if (traffic.idleShare() <= goal.bound) return;
  add(run, {.launch = launch,
            .line = goal.line,
            .message =
                fmt::format("{} of the {} threads are idle ({}), but this line expects at most {}", traffic.idleThreads,
                            traffic.threads, percentText(traffic.idleShare()), percentText(goal.bound)),
            .hint = "A block that divides the data leaves no thread past its edge."});
}

void checkDivergence(Run& run, std::size_t launch, const Goal& goal, const Divergence& found) {
  if (!found.isCounted())
    throw Error("divergent warps cannot be counted: " + found.obstacle, run.plan->file, goal.line);
  if (found.share() <= goal.bound) return;
  const Branch& worst = *found.worst();
  const std::string where =
      worst.file.empty() ? "at this condition" : fmt::format("on line {} of {}", worst.line, worst.file);
  add(run,
      {.launch = launch,
       .line = worst.file.empty() ? worst.line : goal.line,
       .message = fmt::format("{} of the {} diverge ({}), most often {}, but line {} expects at most {}",
                              found.divergentWarps, counted(found.warps, "warp"), percentText(found.share()), where,
                              goal.line, percentText(goal.bound)),
       .hint = "A warp diverges when its 32 threads disagree on a condition. Give the work to neighbouring threads."});
}

}  // namespace

void checkGoals(Run& run, const Source& source, const std::stop_token& stop) {
  if (run.plan->isLibrary) return;
  const std::vector<Goal> goals = goalsIn(run.plan->source);
  if (goals.empty()) return;
  std::erase(run.checks, FindingKind::MissedGoal);
  if (run.endedEarly || source.debug) return;
  run.checks.push_back(FindingKind::MissedGoal);

  std::vector<LaunchTraffic> traffic;
  std::vector<Divergence> divergence;
  for (const Goal& goal : goals) {
    if (goal.measure == Measure::Divergent) {
      if (divergence.empty()) divergence = countDivergence(run, source, {}, stop);
    } else if (goal.measure != Measure::Occupancy && traffic.empty()) {
      traffic = countTraffic(run, {}, stop);
    }
    for (std::size_t launch = 0; launch < run.launches.size(); ++launch) {
      if (!run.launches[launch].ran) continue;
      if (goal.measure == Measure::Occupancy)
        checkOccupancy(run, launch, goal, stop);
      else if (goal.measure == Measure::Divergent)
        checkDivergence(run, launch, goal, divergence[launch]);
      else if (goal.measure == Measure::Idle)
        checkIdle(run, launch, goal, traffic[launch]);
      else
        checkSites(run, launch, goal, traffic[launch]);
    }
  }
}

}  // namespace gridlens
