#pragma once

#include <stop_token>

#include "core/model/thread_map.hpp"

namespace gridlens {

/// Runs the diagnostic kernel on the blocks that `window` meets, so the cost follows the window and not the
/// launch. The window is clipped to the launch. Throws Error (an illegal launch, no GPU) or Cancelled.
ThreadMap mapThreads(const Tiling& tiling, const Box& window, const RunOptions& options = {},
                     const std::stop_token& stop = {});

}  // namespace gridlens
