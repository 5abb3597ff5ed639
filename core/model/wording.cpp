#include "core/model/wording.hpp"

#include <fmt/core.h>

#include "core/base/lanes.hpp"
#include "core/base/limits.hpp"
#include "core/base/notation.hpp"
#include "core/base/words.hpp"

namespace gridlens {
namespace {

std::string pythonText(const Dim3& size) { return rankOf(size) == 1 ? cudaText(size) : indexText(size, size); }

}  // namespace

std::string spellingOf(const Launch& launch) {
  if (!launch.traits().hasThreads) {
    const std::string grid = rankOf(launch.grid) == 1 ? fmt::format("({},)", launch.grid.x) : pythonText(launch.grid);
    return fmt::format("{}[{}](num_warps={})", launch.kernel, grid, launch.block.x / kWarpSize);
  }
  const std::string shared = launch.sharedBytes == 0 ? "" : fmt::format(", {}", launch.sharedBytes);
  if (launch.traits().isPython)
    return fmt::format("{}[{}, {}{}{}]", launch.kernel, pythonText(launch.grid), pythonText(launch.block),
                       shared.empty() ? "" : ", 0", shared);
  return fmt::format("{}<<<{}, {}{}>>>", launch.kernel, cudaText(launch.grid), cudaText(launch.block), shared);
}

std::string omissionText(const Run& run) {
  return fmt::format("The list ends at its limit of {}, without {} more; --max-findings raises it.",
                     counted(limits().findings, "finding"), run.findingsOmitted);
}

}  // namespace gridlens
