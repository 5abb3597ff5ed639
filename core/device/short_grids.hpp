#pragma once

#include <map>
#include <set>

#include "core/device/call.hpp"
#include "core/device/footprint.hpp"

namespace gridlens::hosted {

/// Finds the launches that have too few threads for their data. What they leave out keeps its old value, so no access
/// is at fault, and a later launch may yet take it on.
class ShortGrids {
 public:
  explicit ShortGrids(DeviceParts device) : m_device(std::move(device)) {}

  void noteLaunch(const Call& call, const Run& run);
  /// Before the allocation is removed, or at the end.
  void release(const Allocation& allocation);
  /// Each kernel's next launch counts as its first.
  void forgetLaunches() { m_judged.clear(); }

 private:
  struct Shortfall {
    Finding finding;
    std::string entry;
    ByteSet leftOut;
    std::set<std::size_t> launchesSeen;  // By fingerprint.
  };

  void reconsider(const Run& run, std::size_t fingerprint, std::uint64_t address);
  void judge(const Call& call, const Run& run);

  DeviceParts m_device;
  std::map<std::uint64_t, Shortfall> m_shortfalls;           // By address.
  std::set<std::pair<std::string, std::uint64_t>> m_judged;  // Each kernel's first launch on each address.
};

}  // namespace gridlens::hosted
