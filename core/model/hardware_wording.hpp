#pragma once

#include <string>
#include <vector>

#include "core/model/occupancy.hpp"
#include "core/model/plan.hpp"
#include "core/model/shape_ranking.hpp"
#include "core/model/traffic.hpp"

// The words that the commands and the window share.

namespace gridlens {

/// "75%", "2.3%"
std::string percentText(double share);
/// "4", "4.25"
std::string averageText(double number);
/// "12.3 µs"
std::string secondsText(double seconds);

/// "wavefront" or "sector"
const char* unitName(bool isShared);
/// Also for memory that the source does not name.
std::string arrayName(const LaunchPlan& plan, std::size_t array);
/// The flat index of the element that holds a place; in memory without a name, of the byte.
std::int64_t elementAt(const LaunchPlan& plan, Request::Place place);
/// "tile[3][0]"
std::string elementText(const LaunchPlan& plan, Request::Place place);
/// "load from a", "store to tile"
std::string siteText(const LaunchPlan& plan, const AccessSite& site);
/// "warp 2 of block (1, 0)"
std::string warpText(const Launch& launch, WarpId warp);
/// "0-3, 8"
std::string lanesText(LaneMask lanes);
/// "32 lanes take 8 sectors, where 4 would hold their bytes."
std::string costText(const Request& request);

/// "shared memory"
const char* toString(gpu::Resource resource);
/// "32 registers a thread, 2048 bytes of shared memory a block"
std::string demandText(const gpu::BlockDemand& demand);
/// "A multiprocessor of the H100 holds 4 blocks: 32 of its 64 warps (50%), limited by registers."
std::string fitText(const LaunchOccupancy& study);
/// "1000 blocks make 2 waves of up to 528; the last has 472 (89%)." Empty where there are none.
std::string wavesText(const LaunchOccupancy& study);
/// What one block takes of a resource, out of what a multiprocessor has: "8 of 64 warps".
std::string useText(const LaunchOccupancy& study, gpu::Resource resource);

/// "2.3% idle, 100% occupancy, 4096 sectors", or why it does not work.
std::string shapeText(const BlockShape& shape);

}  // namespace gridlens
