#pragma once

#include <map>
#include <vector>

#include "core/model/plan.hpp"
#include "core/model/ptx_listing.hpp"

namespace gridlens::tracing {

struct ListedCode {
  static constexpr int kUnlisted = -1;

  PtxListing listing;
  std::map<const ptx::Function*, std::vector<int>> rows;  // For each instruction of the listed functions.
};

/// What was planted for stepping is left out, with the instructions that serve only that.
ListedCode listCode(const LaunchPlan& plan, const Launch& launch);

}  // namespace gridlens::tracing
