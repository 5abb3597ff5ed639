#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/lanes.hpp"
#include "core/model/warp_id.hpp"

// What one memory instruction of one warp costs, and a whole launch. docs/hardware.md gives the rules.

namespace gridlens {

inline constexpr std::int64_t kSectorBytes = 32;
inline constexpr unsigned kBanks = 32;
inline constexpr std::int64_t kBankBytes = 4;

enum class Operation : std::uint8_t { Load, Store, Atomic, Copy };
inline constexpr std::array kOperations{Operation::Load, Operation::Store, Operation::Atomic, Operation::Copy};

const char* toString(Operation operation);  // "load"

/// The accesses of a line that are counted together.
struct AccessSite {
  int line = 0;
  Operation operation = Operation::Load;
  std::size_t array = 0;  // As in WarpAccess. Where the lanes point into several, the first lane's.
  bool isShared = false;
  std::uint8_t bytes = 4;  // For each lane.

  auto operator<=>(const AccessSite&) const = default;
};

struct Request {
  struct Place {
    std::size_t array = 0;
    std::int64_t offset = 0;  // In bytes.

    auto operator<=>(const Place&) const = default;
    /// The start of the unit of `bytes`, a power of two, that holds it.
    Place roundedDown(std::int64_t bytes) const { return {array, offset & -bytes}; }
    unsigned bank() const { return roundedDown(kBankBytes).offset / kBankBytes & (kBanks - 1); }
  };

  AccessSite site;
  WarpId warp;
  LaneMask lanes = 0;
  std::array<Place, kWarpSize> places{};
};

/// Counts that add up over requests. A unit is a sector of global memory or a wavefront of shared memory.
struct Cost {
  std::uint64_t requests = 0;
  std::uint64_t units = 0;
  std::uint64_t leastUnits = 0;  // If the same bytes lay side by side, or in different banks.

  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
  double unitsPerRequest() const { return requests == 0 ? 0 : static_cast<double>(units) / requests; }
  /// Of shared memory, the bank conflicts.
  std::uint64_t excess() const { return units - leastUnits; }
};

Cost costOf(const Request& request);

/// For each lane of a request to shared memory, the wavefront that serves it, counting from 0.
std::array<unsigned, kWarpSize> wavefrontsOf(const Request& request);

/// The index of the first with the most excess; 0 if there are none.
std::size_t costliestOf(const std::vector<Request>& requests);

struct SiteTraffic {
  AccessSite site;
  Cost cost;
  WarpId costliest;  // The first warp to make the request that is furthest above its least.
};

struct LaunchTraffic {
  std::vector<SiteTraffic> sites;  // Sorted.
  std::uint64_t threads = 0;       // Of the blocks that ran.
  std::uint64_t idleThreads = 0;   // They touched no memory but their own.

  Cost total(bool isShared) const;
  Cost total(bool isShared, Operation operation) const;
  double idleShare() const { return threads == 0 ? 0 : static_cast<double>(idleThreads) / threads; }
  /// The site with the most excess, on `line` unless that is 0. Null if there is none.
  const SiteTraffic* mostWasteful(int line = 0) const;
};

}  // namespace gridlens
