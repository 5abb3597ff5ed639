#pragma once

#include <stop_token>
#include <vector>

#include "core/engine/gpu/instrument/records.hpp"
#include "core/model/run.hpp"

namespace gridlens::gpu {

struct WatchQuery {
  std::size_t launch = 0;
  std::vector<std::size_t> arrays;
  std::uint64_t sharedBlock = 0;  // Whose copy of a shared array.
};

/// An access to an element outside its array.
struct StrayAccess {
  std::size_t array = 0;
  std::int64_t element = 0;
  std::uint64_t thread = 0;  // A key.
  bool reads = false;
};

struct WatchedArray {
  Bytes cells;         // An ElementCell for each element. `finalWriter` refers to the values of the run asked about.
  SharedBytes values;  // After the launch; for a shared array, what was last stored in each element.
};

/// What the device counted during one launch.
struct Watched {
  std::vector<WatchedArray> arrays;   // As in the query.
  std::vector<std::uint64_t> blocks;  // In the order in which they started.
  std::vector<StrayAccess> strays;
  bool straysAreComplete = true;
};

/// Runs a finished run again on the GPU, up to a launch that ran, and counts the accesses to each element there.
/// Throws Error or Cancelled.
Watched watch(const Run& run, const WatchQuery& query, const std::stop_token& stop = {});

}  // namespace gridlens::gpu
