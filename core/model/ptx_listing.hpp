#pragma once

#include <string>
#include <vector>

#include "core/model/language.hpp"

namespace gridlens {

/// A kernel's PTX for reading: its instructions and labels, and those of the user's functions that it calls.
struct PtxListing {
  std::vector<ListedLine> rows;  // The line is 0 for a heading or a label.
  bool isOptimised = true;
};

}  // namespace gridlens
