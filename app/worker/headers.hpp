#pragma once

#include <string>
#include <vector>

#include "core/platform/worker/protocol.hpp"

namespace gridlens::worker {

/// The files of resources/headers, which take the place of the host's headers.
const std::vector<Header>& standIns();

/// The include folders of the toolkit whose NVRTC was loaded, and of NVIDIA's other wheels. Each ends in a slash.
const std::vector<std::string>& toolkitHeaders();

}  // namespace gridlens::worker
