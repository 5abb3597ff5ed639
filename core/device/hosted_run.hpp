#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "core/model/hosted_run.hpp"

namespace gridlens {

/// Builds and runs the host code of a source that isHosted, and checks each launch on the CPU. Whatever the host code
/// does wrong is a finding. `wanted` is captured in any case. The host code runs in `folder`, or else in ours. Throws
/// Error, TooLarge or Cancelled.
HostedRun runHosted(const Source& source, const RunOptions& options, std::optional<std::size_t> wanted = {},
                    const std::stop_token& stop = {}, const std::string& folder = {});

}  // namespace gridlens
