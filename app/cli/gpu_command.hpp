#pragma once

#include <future>

#include "app/cli/options.hpp"
#include "core/base/tiling.hpp"

namespace gridlens::cli {

/// Lets the GPU start while the source is compiled. The result waits for that when it is destroyed.
std::future<void> startGpuIfNeeded(const Options& options);

int compareCommand(const Options& options);
int timeCommand(const Options& options);
int gpusCommand(const Options& options);
/// `map --placement`
void printPlacement(const Tiling& tiling, const Options& options);

}  // namespace gridlens::cli
