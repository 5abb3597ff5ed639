#pragma once

#include <string>
#include <vector>

#include "core/base/text_style.hpp"
#include "core/model/trace.hpp"

namespace gridlens {

// `watched` names variables, or parts of them such as "p.x".

std::string textReport(const Trace& trace, const std::vector<std::string>& watched, TextStyle style);
std::string jsonReport(const Trace& trace, const std::vector<std::string>& watched);

/// Whether the name is that of the field, or of a variable or a member that holds it.
bool namesField(std::string_view watched, const Trace::Field& field);

}  // namespace gridlens
