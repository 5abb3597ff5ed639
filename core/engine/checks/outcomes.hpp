#pragma once

#include <vector>

#include "core/model/run.hpp"

namespace gridlens {

/// The `unwritten` and `wrong-result` findings of a run that reached its end, in words.
std::vector<Finding> checkOutcomes(const Run& run);

}  // namespace gridlens
