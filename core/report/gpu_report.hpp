#pragma once

#include <string>

#include "core/engine/gpu/device_protocol.hpp"
#include "core/queries/gpu/compare.hpp"
#include "core/queries/gpu/placement.hpp"
#include "core/queries/gpu/timing.hpp"
#include "core/report/text_report.hpp"

namespace gridlens {

std::string textReport(const BackendComparison& comparison, TextStyle style = {});
std::string jsonReport(const BackendComparison& comparison);

std::string textReport(const TimedLaunches& timed, TextStyle style = {});
std::string jsonReport(const TimedLaunches& timed);

std::string textReport(const Placement& placement, const Dim3& grid);
std::string csvReport(const Placement& placement, const Dim3& grid);
std::string jsonReport(const Placement& placement, const Dim3& grid);

std::string textReport(const gpu::GpuSearch& search);
std::string jsonReport(const gpu::GpuSearch& search);

}  // namespace gridlens
