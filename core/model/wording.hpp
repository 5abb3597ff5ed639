#pragma once

#include <string>

#include "core/model/run.hpp"

namespace gridlens {

/// As its language writes it, less the arguments: "add<<<4, 256>>>", "add[4, 256]" or "add[(4,)](num_warps=4)".
std::string spellingOf(const Launch& launch);

/// For a run with `findingsOmitted`.
std::string omissionText(const Run& run);
}  // namespace gridlens
