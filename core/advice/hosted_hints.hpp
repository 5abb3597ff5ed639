#pragma once

#include "core/device/hosted_run.hpp"

namespace gridlens {

/// Gives hints to the first few captures with findings, and to the summary's findings of the same mistakes.
/// Throws Cancelled.
void addHints(HostedRun& hosted, const Source& source, const std::stop_token& stop = {}, const Progress& progress = {});

}  // namespace gridlens
