#pragma once

#include <optional>
#include <string_view>

#include "core/model/finding.hpp"

namespace gridlens::program {

/// The warning for a launch on this line whose grid takes `ceil` of an integer quotient, itself or through the
/// variables that it names. A running program shows only the result, so this reads its text.
std::optional<Finding> findTruncatedGrid(std::string_view source, int line);

}  // namespace gridlens::program
