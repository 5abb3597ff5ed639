#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/words.hpp"
#include "core/model/hardware_wording.hpp"
#include "core/model/wording.hpp"
#include "core/report/hardware_report.hpp"
#include "core/report/text_report.hpp"

namespace gridlens {
namespace {

using Row = std::vector<std::string>;
using std::to_string;

/// `alignments` has an 'l' or an 'r' for each column.
std::string tableText(const std::vector<Row>& rows, std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size());
  for (const Row& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(row[column]));
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - widthOf(row[column]), ' ');
      line += "  " + (alignments[column] == 'l' ? row[column] + padding : padding + row[column]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return safeForTerminal(text);
}

/// Past four warps, every fourth point: the JSON has them all.
std::string curveText(const LaunchOccupancy& study) {
  constexpr int kBarWidth = 32;
  std::vector<Row> rows{{"threads", "blocks", "occupancy"}};
  for (const auto& [threads, occupancy] : study.curve) {
    const bool isPresent = threads >= study.demand.threads && threads - study.demand.threads < kWarpSize;
    if (threads % 128 != 0 && threads > 128 && !isPresent) continue;
    rows.push_back({to_string(threads), to_string(occupancy.blocks), percentText(occupancy.share),
                    std::string(std::lround(occupancy.share * kBarWidth), '#'), isPresent ? "<- this block" : ""});
  }
  return rows.size() > 1 ? '\n' + tableText(rows, "rrrll") : "";
}

Row costRow(std::string line, std::string what, const Cost& cost, bool isShared) {
  return {std::move(line),
          std::move(what),
          to_string(cost.requests),
          to_string(cost.units),
          averageText(cost.unitsPerRequest()),
          isShared ? to_string(cost.excess()) : averageText(static_cast<double>(cost.leastUnits) / cost.requests)};
}

std::string spaceText(const LaunchPlan& plan, const LaunchTraffic& traffic, bool isShared) {
  std::vector<Row> rows{{"line", isShared ? "shared memory" : "global memory", "requests",
                         std::string(unitName(isShared)) + 's', "a request", isShared ? "bank conflicts" : "at best"}};
  for (const SiteTraffic& each : traffic.sites)
    if (each.site.isShared == isShared)
      rows.push_back(costRow(to_string(each.site.line), siteText(plan, each.site), each.cost, isShared));
  if (rows.size() == 1) return {};
  if (rows.size() > 2) rows.push_back(costRow("", "all", traffic.total(isShared), isShared));
  return tableText(rows, "rlrrrr");
}

std::string divergenceText(const Divergence& divergence) {
  std::vector<Row> rows{{"line", "warps", "diverge", "visits", "splits", "branch"}};
  for (const Branch& each : divergence.branches)
    rows.push_back({each.place(), to_string(each.warps), to_string(each.divergentWarps), to_string(each.visits),
                    to_string(each.splits), each.text() + (each.isInTotal() ? "" : ", not in the total")});
  return safeForTerminal(divergence.summary()) + '\n' + (rows.size() > 1 ? tableText(rows, "rrrrrl") : "");
}

std::vector<Row> sectorRows(const LaunchPlan& plan, const Request& request) {
  std::map<Request::Place, LaneMask> sectors;
  for (const unsigned lane : EachLane{request.lanes})
    sectors[request.places[lane].roundedDown(kSectorBytes)] |= laneBit(lane);
  std::vector<Row> rows{{"sector", "starts at", "lanes"}};
  for (const auto& [start, lanes] : sectors)
    rows.push_back({to_string(start.offset / kSectorBytes), elementText(plan, start), lanesText(lanes)});
  return rows;
}

std::vector<Row> wavefrontRows(const Request& request) {
  const auto wavefronts = wavefrontsOf(request);
  const unsigned width = std::max<unsigned>(request.site.bytes / kBankBytes, 1);
  std::vector<Row> rows{{"wavefront", "banks", "lanes"}};
  for (unsigned wavefront = 0; wavefront < costOf(request).units; ++wavefront) {
    LaneMask lanes = 0;
    LaneMask banks = 0;
    for (const unsigned lane : EachLane{request.lanes}) {
      if (wavefronts[lane] != wavefront) continue;
      lanes |= laneBit(lane);
      banks |= laneRange(request.places[lane].bank(), width);
    }
    rows.push_back({to_string(wavefront), lanesText(banks), lanesText(lanes)});
  }
  return rows;
}

std::string failuresText(const ShapeRanking& ranking) {
  const auto failing = std::ranges::count(ranking.shapes, false, &BlockShape::works);
  if (failing == 0) return {};
  std::string text = fmt::format("\nNot ranked, since the launch goes wrong with {}:\n", failing == 1 ? "it" : "them");
  for (const BlockShape& shape : ranking.shapes)
    if (!shape.works()) text += fmt::format("  {}: {}\n", sizeText(shape.block), safeForTerminal(shape.problem));
  return text;
}

}  // namespace

std::string textReport(const LaunchOccupancy& study) {
  std::string text = study.kernel.empty() ? "" : safeForTerminal(study.kernel) + ": ";
  text += demandText(study.demand) + ".\n" + fitText(study) + '\n';
  if (study.waves) text += wavesText(study) + '\n';
  std::vector<Row> rows{{"resource", "a block takes", "room for"}};
  for (const gpu::Resource resource : gpu::kResources)
    if (const unsigned blocks = study.occupancy.allowedBy(resource); blocks != gpu::Occupancy::kUnlimited)
      rows.push_back({toString(resource), useText(study, resource), to_string(blocks),
                      study.occupancy.isLimitedBy(resource) ? "<- the limit" : ""});
  return text + '\n' + tableText(rows, "lrrl") + curveText(study);
}

std::string textReport(const CountedLaunch& counted) {
  const Run& run = *counted.run;
  const Launch& launch = run.plan->launches[counted.launch];
  const LaunchResult& result = run.launches[counted.launch];
  std::string text = fmt::format("Traffic of launch {}, {}", counted.number, safeForTerminal(spellingOf(launch)));
  if (!result.ran) return text + ": it did not run.\n";
  if (run.partial) text += fmt::format(", in the {} that ran", gridlens::counted(result.blocksRun, "block"));
  text += counted.traffic.sites.empty() ? ": it touches no global or shared memory.\n" : ":\n";
  return text + spaceText(*run.plan, counted.traffic, false) + spaceText(*run.plan, counted.traffic, true) +
         divergenceText(counted.divergence);
}

std::string textReport(const LaunchPlan& plan, std::size_t launch, const WarpStudy& warp) {
  const Request& request = warp.requests.at(warp.shown);
  const std::string which =
      warp.requests.size() > 1 ? fmt::format(", request {} (it makes {})", warp.shown, warp.requests.size()) : "";
  return safeForTerminal(fmt::format("Line {}, {}, in {}{}:\n{}\n", request.site.line, siteText(plan, request.site),
                                     warpText(plan.launches[launch], request.warp), which, costText(request))) +
         tableText(request.site.isShared ? wavefrontRows(request) : sectorRows(plan, request), "rll");
}

std::string textReport(const ShapeRanking& ranking, ShapeCriterion criterion) {
  const bool isTimed =
      std::ranges::any_of(ranking.shapes, [](const BlockShape& shape) { return shape.measuredSeconds.has_value(); });
  std::vector<Row> rows{{"rank", "block", "grid", "idle", "occupancy", "sectors", "wavefronts", "score"}};
  if (isTimed) rows.front().emplace_back("measured");
  for (const std::size_t each : ranking.order(criterion)) {
    const BlockShape& shape = ranking.shapes[each];
    Row& row =
        rows.emplace_back(Row{to_string(ranking.rank(each, criterion)), sizeText(shape.block), sizeText(shape.grid),
                              percentText(shape.idleShare), percentText(shape.occupancy), to_string(shape.sectors),
                              to_string(shape.wavefronts), fmt::format("{:.2f}", shape.score)});
    if (isTimed) row.push_back(shape.measuredSeconds ? secondsText(*shape.measuredSeconds) : "");
    row.push_back(shape.block == ranking.present ? "<- now"
                  : shape.differing.empty()      ? ""
                                                 : "gives another " + shape.differing);
  }
  std::string text;
  if (rows.size() > 1) {
    text = tableText(rows, isTimed ? "rllrrrrrrl" : "rllrrrrrl") +
           "\nScore = busy share × occupancy × least traffic / this traffic. It orders counts and predicts no time.\n";
    if (ranking.isSampled) text += "Only the first blocks of each shape ran; their traffic is scaled to the grid.\n";
  }
  return text + failuresText(ranking);
}

}  // namespace gridlens
