#pragma once

#include <set>
#include <string>

namespace gridlens::gpu {

/// What differs in the functions of resources/ptx from kernel to kernel.
struct RuntimeSettings {
  std::size_t sharedArrays = 0;
  unsigned sharedShift = 31;
  bool watches = false;
};

/// The definitions of these functions ("access", "malloc") and of those that they call, callees first.
std::string runtimeText(const std::set<std::string>& functions, const RuntimeSettings& settings);

}  // namespace gridlens::gpu
