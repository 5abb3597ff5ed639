#pragma once

#include <map>

#include "core/base/lanes.hpp"
#include "core/model/warp_id.hpp"
#include "core/queries/footprint.hpp"

namespace gridlens {

struct LineQuery {
  std::size_t launch = 0;
  int line = 0;
  std::vector<std::size_t> arrays;  // Those that get a footprint.
  std::uint64_t sharedBlock = 0;    // Whose copy of a shared array.
};

/// Who ran one line of the source, and what it touched, in the functions that it calls too.
struct LineReach {
  struct Threads {
    std::map<std::uint64_t, std::vector<LaneMask>> lanes;  // For each warp of each block that has any.
    std::uint64_t count = 0;

    void add(WarpId warp, LaneMask added);
  };

  Threads running;
  Threads touching;                             // Fewer, if the line holds both a guard and an access.
  std::map<std::size_t, std::uint64_t> arrays;  // Each that it touched, and the first block to do so.
  std::vector<Footprint> footprints;            // For each array asked about.
  std::optional<std::size_t> otherLaunch;       // One whose kernel has the line, if this one's lacks it.
};

/// It goes by the unoptimised code where it can, since the optimiser moves, merges and drops lines. Throws Error or
/// Cancelled.
LineReach traceLine(const Run& run, const LineQuery& query, const std::stop_token& stop = {});

}  // namespace gridlens
