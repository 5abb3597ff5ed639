#pragma once

#include <cstdint>

#include "core/model/finding.hpp"

namespace gridlens {

struct WarpId {
  std::uint64_t block = 0;
  std::uint32_t firstThread = 0;

  ThreadId thread(unsigned lane) const { return {block, firstThread + lane}; }
};

}  // namespace gridlens
