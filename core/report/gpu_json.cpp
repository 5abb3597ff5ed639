
#include "core/report/gpu_report.hpp"
#include "core/report/json.hpp"
#include "core/report/report.hpp"

namespace gridlens {
namespace {

Json findingsJson(Run run, std::vector<Finding> findings) {
  run.findings = std::move(findings);
  return Json::parse(jsonReport(run))["findings"];
}

/// The value is text, which keeps it exact.
Json outcomeJson(const Run& run, std::size_t array, std::int64_t element, const std::optional<Winner>& winner) {
  const ElementType& type = run.plan->arrays[array].type;
  Json json;
  json["value"] = valueText(type, run.arrays[array].contents->data() + element * type.bytes);
  json["writes"] = winner ? winner->writes : 0;
  if (!winner) return json;
  json["launch"] = winner->launch;
  if (!winner->thread) return json;
  const Launch& launch = run.plan->launches[winner->launch];
  json["block"] = toJson(launch.grid.indexOf(winner->thread->block));
  json["thread"] = toJson(launch.block.indexOf(winner->thread->thread));
  return json;
}

Json arrayJson(const BackendComparison& comparison, const ComparedArray& compared) {
  Json json;
  json["buffer"] = comparison.cpu.plan->arrays[compared.array].name;
  json["raced"] = compared.isRaced;
  json["differing"] = compared.differing.count;
  if (compared.differing.count > 0) {
    json["range"] = Json::array({compared.differing.lowest, compared.differing.highest});
    json["largestGap"] = compared.largestGap;
  }
  json["elements"] = Json::array();
  for (const ComparedElement& each : compared.elements) {
    Json& row = json["elements"].emplace_back();
    row["element"] = each.element;
    row["differs"] = each.differs;
    row["cpu"] = outcomeJson(comparison.cpu, compared.array, each.element, each.onCpu);
    row["gpu"] = outcomeJson(comparison.gpu, compared.array, each.element, each.onGpu);
  }
  return json;
}

}  // namespace

std::string jsonReport(const BackendComparison& comparison) {
  Json json;
  json["format"] = kReportFormat;
  json["agree"] = comparison.agree();
  json["buffers"] = Json::array();
  for (const ComparedArray& array : comparison.arrays) json["buffers"].push_back(arrayJson(comparison, array));
  json["onlyOnCpu"] = findingsJson(comparison.cpu, comparison.onlyOnCpu);
  json["onlyOnGpu"] = findingsJson(comparison.gpu, comparison.onlyOnGpu);
  json["printfDiffers"] = comparison.launchesPrintingOtherwise;
  json["cpu"] = Json::parse(jsonReport(comparison.cpu));
  json["gpu"] = Json::parse(jsonReport(comparison.gpu));
  return dump(json);
}

std::string jsonReport(const TimedLaunches& timed) {
  Json json = Json::parse(jsonReport(timed.checked));
  for (std::size_t launch = 0; launch < timed.times.size(); ++launch) {
    const gpu::LaunchTime& time = timed.times[launch];
    Json& seconds = json["launches"][launch]["seconds"];
    seconds["median"] = time.median;
    seconds["fastest"] = time.fastest;
    seconds["slowest"] = time.slowest;
    seconds["runs"] = time.runs;
  }
  return dump(json);
}

std::string jsonReport(const Placement& placement, const Dim3& grid) {
  Json json;
  json["format"] = kReportFormat;
  json["backend"] = placement.gpuName.empty() ? "cpu" : "gpu";
  if (!placement.gpuName.empty()) json["gpu"] = placement.gpuName;
  json["grid"] = toJson(grid);
  std::vector<std::uint32_t> multiprocessors;
  std::vector<std::uint32_t> orders;
  for (const BlockPlace& place : placement.blocks) {
    multiprocessors.push_back(place.multiprocessor);
    orders.push_back(place.order);
  }
  json["multiprocessor"] = multiprocessors;
  json["order"] = orders;
  return dump(json);
}

std::string jsonReport(const gpu::GpuSearch& search) {
  Json json;
  json["format"] = kReportFormat;
  if (!search.driver.empty()) json["driver"] = search.driver;
  json["gpus"] = Json::array();
  for (const gpu::GpuInfo& gpu : search.gpus) {
    Json& row = json["gpus"].emplace_back();
    row["name"] = gpu.name;
    row["computeCapability"] = gpu.computeCapability;
    row["multiprocessors"] = gpu.multiprocessors;
    row["memoryBytes"] = gpu.memoryBytes;
    if (!gpu.problem.empty()) row["problem"] = gpu.problem;
  }
  if (search.problem.empty())
    json["chosen"] = search.chosen;
  else
    json["problem"] = search.problem;
  return dump(json);
}

}  // namespace gridlens
