#pragma once

#include <optional>
#include <stop_token>
#include <string_view>

#include "core/model/thread_map.hpp"
#include "core/session/session.hpp"

namespace gridlens::session {

// The device profiles, this machine's GPU, and the diagnostic kernel. Whatever runs throws Error or Cancelled.

/// The id of the profile with the limits that this machine's GPU reports.
std::string_view presentDeviceId();
const DeviceProfile& deviceNamed(std::string_view id);
/// The source, to be compiled for the device that this backend runs on.
Source forBackend(Source source, Backend backend);

/// Throws an Error that says why no kernel can run on a GPU here, if none can.
void requireGpu();

// What the gpus, compare and time commands say.
Answer gpusReport(Format format);
/// At most `shown` elements of each array are traced to their writers.
Answer comparisonReport(const Source& source, const RunOptions& options, std::optional<std::size_t> shown,
                        Format format, const std::stop_token& stop = {});
Answer timingReport(const Source& source, const RunOptions& options, Format format, const std::stop_token& stop = {});

/// What the diagnostic kernel's threads report within `window`.
ThreadMap threadMapOf(const Tiling& tiling, const Box& window, const RunOptions& options);
std::string tilingJson(const Tiling& tiling);
/// Where and when its blocks ran.
std::string placementReport(const Tiling& tiling, const RunOptions& options, Format format, bool asCsv);

}  // namespace gridlens::session
