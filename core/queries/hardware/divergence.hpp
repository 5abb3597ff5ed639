#pragma once

#include <stop_token>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens {

struct Divergence {
  std::uint64_t warps = 0;
  std::uint64_t divergentWarps = 0;  // Their threads disagreed on the whole condition of an `if` or a loop.
  int worstLine = 0;                 // Where that happened most often.

  double share() const { return warps == 0 ? 0 : static_cast<double>(divergentWarps) / static_cast<double>(warps); }
};

/// For each launch of a run of `source`, by its conditions as they are written. Throws Cancelled, or an Error for
/// `askedAt` if they cannot be followed.
std::vector<Divergence> countDivergence(const Run& run, const Source& source, int askedAt, const std::stop_token& stop);

}  // namespace gridlens
