#pragma once

#include "core/advice/sweep/boundaries.hpp"
#include "core/report/text_report.hpp"

// What `gridlens sweep` prints. docs/sweeps.md describes it.

namespace gridlens {

std::string jsonReport(const Sweep& sweep);
std::string jsonReport(const BoundaryCheck& check);

/// A strip or a map of the cases, the failing values, and the report of the smallest failing case.
std::string textReport(const Sweep& sweep, TextStyle style = {});
std::string textReport(const BoundaryCheck& check, TextStyle style = {});

/// "passes at n = 1024, fails at n = 1025"
std::string verdictText(const BoundaryCheck& check);

}  // namespace gridlens
