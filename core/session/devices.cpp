#include "core/session/devices.hpp"

#include "core/engine/gpu/backend.hpp"
#include "core/engine/gpu/device.hpp"
#include "core/engine/gpu/occupancy.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/thread_map.hpp"
#include "core/report/gpu_report.hpp"
#include "core/report/report.hpp"

namespace gridlens::session {

std::string_view presentDeviceId() { return gpu::kPresentDevice; }

const DeviceProfile& deviceNamed(std::string_view id) { return gpu::resolveDevice(id); }

Source forBackend(Source source, Backend backend) {
  source.architecture = backend == Backend::Gpu ? gpu::kPresentArchitecture : Source{}.architecture;
  return source;
}

void requireGpu() { gpu::requireDevice(); }

Answer gpusReport(Format format) {
  const gpu::GpuSearch& search = gpu::searchForGpus();
  return {format.json ? jsonReport(search) : textReport(search), search.problem.empty()};
}

Answer comparisonReport(const Source& source, const RunOptions& options, std::optional<std::size_t> shown,
                        Format format, const std::stop_token& stop) {
  const BackendComparison comparison =
      compareBackends(forBackend(source, Backend::Gpu), options, shown.value_or(kUsualShownElements), stop);
  return {format.json ? jsonReport(comparison) : textReport(comparison, format.style), comparison.agree()};
}

Answer timingReport(const Source& source, const RunOptions& options, Format format, const std::stop_token& stop) {
  const Source forGpu = forBackend(source, Backend::Gpu);
  const TimedLaunches timed = timeOnGpu(forGpu, makePlan(forGpu, stop), options, stop);
  return {format.json ? jsonReport(timed) : textReport(timed, format.style),
          timed.checked.verdict().passes() && isSafeToTime(timed.checked)};
}

ThreadMap threadMapOf(const Tiling& tiling, const Box& window, const RunOptions& options) {
  return mapThreads(tiling, window, options);
}

std::string tilingJson(const Tiling& tiling) { return jsonReport(tiling); }

std::string placementReport(const Tiling& tiling, const RunOptions& options, Format format, bool asCsv) {
  const Placement placement = placeBlocks(tiling, options);
  if (asCsv) return csvReport(placement, tiling.grid);
  return format.json ? jsonReport(placement, tiling.grid) : textReport(placement, tiling.grid);
}

}  // namespace gridlens::session
