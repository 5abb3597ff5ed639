#include <cctype>

#include "core/model/hardware_wording.hpp"
#include "core/report/hardware_report.hpp"
#include "core/report/json.hpp"

namespace gridlens {
namespace {

// In the order of gpu::Resource.
constexpr std::array kResourceKeys{"warps", "registers", "shared", "blocks", "barriers"};

void addFit(Json& json, const gpu::Occupancy& occupancy) {
  json["blocksPerMultiprocessor"] = occupancy.blocks;
  json["occupancy"] = occupancy.share;
  json["limitedBy"] = Json::array();
  for (const gpu::Resource resource : gpu::kResources)
    if (occupancy.isLimitedBy(resource))
      json["limitedBy"].push_back(kResourceKeys.at(static_cast<std::size_t>(resource)));
}

void addCost(Json& json, const Cost& cost, bool isShared) {
  json["requests"] = cost.requests;
  json[isShared ? "wavefronts" : "sectors"] = cost.units;
  json[isShared ? "bankConflicts" : "excessSectors"] = cost.excess();
}

void addSite(Json& json, const LaunchPlan& plan, const AccessSite& site) {
  json["line"] = site.line;
  json["space"] = site.isShared ? "shared" : "global";
  json["operation"] = toString(site.operation);
  json["buffer"] = arrayName(plan, site.array);
  json["bytes"] = site.bytes;
}

Json toJson(const LaunchTraffic& traffic, const LaunchPlan& plan) {
  Json json;
  for (const bool isShared : {false, true}) {
    for (const Operation operation : kOperations) {
      std::string name = toString(operation);
      name[0] = static_cast<char>(std::toupper(name[0]));
      addCost(json[(isShared ? "shared" : "global") + name], traffic.total(isShared, operation), isShared);
    }
  }
  json["idleThreads"] = traffic.idleThreads;
  json["lines"] = Json::array();
  for (const SiteTraffic& each : traffic.sites) {
    Json& row = json["lines"].emplace_back();
    addSite(row, plan, each.site);
    addCost(row, each.cost, each.site.isShared);
  }
  return json;
}

void addDivergence(Json& json, const Divergence& divergence) {
  json["warps"] = divergence.warps;
  if (!divergence.isCounted()) {
    json["divergenceUnknown"] = divergence.obstacle;
    return;
  }
  json["divergentWarps"] = divergence.divergentWarps;
  json["branches"] = Json::array();
  for (const Branch& branch : divergence.branches) {
    Json& row = json["branches"].emplace_back();
    if (!branch.file.empty()) row["file"] = branch.file;
    row["line"] = branch.line;
    row["kind"] = branch.keyword;
    row["condition"] = branch.condition;
    row["warps"] = branch.warps;
    row["divergentWarps"] = branch.divergentWarps;
    row["visits"] = branch.visits;
    row["splits"] = branch.splits;
  }
}

Json toJson(const WarpStudy& warp, const LaunchPlan& plan, const Launch& launch) {
  const Request& request = warp.requests.at(warp.shown);
  Json json;
  addSite(json, plan, request.site);
  json["block"] = toJson(launch.grid.indexOf(request.warp.block));
  json["warp"] = request.warp.firstThread / kWarpSize;
  json["number"] = warp.shown;
  addCost(json, costOf(request), request.site.isShared);
  json["requests"] = warp.requests.size();
  const auto wavefronts = wavefrontsOf(request);
  for (const unsigned lane : EachLane{request.lanes}) {
    const Request::Place place = request.places[lane];
    Json& row = json["lanes"].emplace_back();
    row["lane"] = lane;
    row["buffer"] = arrayName(plan, place.array);
    row["element"] = elementAt(plan, place);
    if (request.site.isShared) {
      row["bank"] = place.bank();
      row["wavefront"] = wavefronts[lane];
    } else {
      row["sector"] = place.roundedDown(kSectorBytes).offset / kSectorBytes;
    }
  }
  return json;
}

Json toJson(const BlockShape& shape, std::size_t rank) {
  Json json;
  json["block"] = toJson(shape.block);
  json["grid"] = toJson(shape.grid);
  if (!shape.works()) {
    json["problem"] = shape.problem;
    return json;
  }
  if (rank > 0) json["rank"] = rank;
  if (!shape.differing.empty()) json["differing"] = shape.differing;
  json["score"] = shape.score;
  json["idle"] = shape.idleShare;
  json["occupancy"] = shape.occupancy;
  json["sectors"] = shape.sectors;
  json["wavefronts"] = shape.wavefronts;
  if (shape.measuredSeconds) json["measuredSeconds"] = *shape.measuredSeconds;
  return json;
}

}  // namespace

std::string jsonReport(const LaunchOccupancy& study) {
  const gpu::BlockDemand& demand = study.demand;
  Json json;
  json["format"] = kReportFormat;
  json["device"] = study.device->id;
  if (!study.kernel.empty()) json["kernel"] = study.kernel;
  json["threads"] = demand.threads;
  json["registers"] = demand.kernel.registers;
  json["staticSharedBytes"] = demand.kernel.staticSharedBytes;
  json["dynamicSharedBytes"] = demand.dynamicSharedBytes;
  if (!study.kernel.empty()) {
    json["stackBytes"] = demand.kernel.stackBytes;
    json["spilledBytes"] = demand.kernel.spilledBytes;
  }
  addFit(json, study.occupancy);
  json["warpsPerMultiprocessor"] = study.occupancy.warps;
  for (const gpu::Resource resource : gpu::kResources)
    if (const unsigned blocks = study.occupancy.allowedBy(resource); blocks != gpu::Occupancy::kUnlimited)
      json["blocksAllowedBy"][kResourceKeys.at(static_cast<std::size_t>(resource))] = blocks;
  if (study.waves) {
    json["waves"]["count"] = static_cast<std::uint64_t>(study.waves->count());
    json["waves"]["blocksPerWave"] = study.waves->blocksPerWave;
    json["waves"]["blocksInLast"] = study.waves->blocksInLast();
  }
  json["curve"] = Json::array();
  for (const LaunchOccupancy::Point& point : study.curve) {
    Json& row = json["curve"].emplace_back();
    row["threads"] = point.threads;
    addFit(row, point.occupancy);
  }
  return dump(json);
}

std::string withTraffic(const std::string& report, const std::vector<CountedLaunch>& launches) {
  if (launches.empty()) return report;
  Json json = Json::parse(report);
  for (const CountedLaunch& each : launches) {
    json["launches"][each.number]["memory"] = toJson(each.traffic, *each.run->plan);
    addDivergence(json["launches"][each.number], each.divergence);
  }
  return dump(json);
}

std::string jsonReport(const CountedLaunch& counted, const WarpStudy& warp) {
  const LaunchPlan& plan = *counted.run->plan;
  Json json;
  json["format"] = kReportFormat;
  json["launch"] = counted.number;
  json["memory"] = toJson(counted.traffic, plan);
  addDivergence(json, counted.divergence);
  if (!warp.requests.empty()) json["request"] = toJson(warp, plan, plan.launches[counted.launch]);
  return dump(json);
}

std::string jsonReport(const ShapeRanking& ranking, ShapeCriterion criterion) {
  Json json;
  json["format"] = kReportFormat;
  json["block"] = toJson(ranking.present);
  json["sampled"] = ranking.isSampled;
  Json& shapes = json["shapes"] = Json::array();
  for (const std::size_t each : ranking.order(criterion))
    shapes.push_back(toJson(ranking.shapes[each], ranking.rank(each, criterion)));
  for (const BlockShape& shape : ranking.shapes)
    if (!meritOf(shape, criterion)) shapes.push_back(toJson(shape, 0));
  return dump(json);
}

}  // namespace gridlens
