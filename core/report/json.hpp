#pragma once

#include <nlohmann/json.hpp>

#include "core/base/dim3.hpp"

// What all JSON reports share. It is slow to compile, so no other header includes it.

namespace gridlens {

using Json = nlohmann::ordered_json;

inline constexpr int kReportFormat = 1;

inline Json toJson(const Dim3& tuple) { return Json::array({tuple.x, tuple.y, tuple.z}); }

/// One line, which is safe on a terminal too: a kernel may print any bytes.
std::string dump(const Json& json);

}  // namespace gridlens
