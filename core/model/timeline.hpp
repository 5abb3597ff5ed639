#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gridlens {

/// The order in which one launch ran, as turns: a turn lasts while one warp does all the accessing.
struct Timeline {
  /// From coarse to fine.
  enum class Unit : std::uint8_t { Block, Barrier, Warp };

  struct Turn {
    static constexpr std::uint8_t kNoWarp = 0xff;  // Nothing touched memory.

    std::uint32_t slot = 0;      // An index into `blocks`.
    std::uint16_t barriers = 0;  // How many its block had passed.
    std::uint8_t warp = kNoWarp;
    Unit begins = Unit::Block;  // The coarsest unit that begins with this turn.
  };

  /// Past this many turns only a new block begins one, so memory does not follow the number of accesses.
  static constexpr std::size_t kMaxTurns = std::size_t{1} << 21;

  std::vector<std::uint64_t> blocks;  // In the order in which they started.
  std::vector<Turn> turns;

  /// How many turns are done at each place where stepping by `unit` stops: from 0 to all of them.
  std::vector<std::uint32_t> stops(Unit unit) const;
};

/// Where Play stands, short of the end: the turns before `endTurn` are done, and the last step began at `firstTurn`.
struct PlayStep {
  std::uint32_t firstTurn = 0;
  std::uint32_t endTurn = 0;
  std::optional<std::uint64_t> block;  // Whose step it was. Empty before the first.
  std::optional<unsigned> warp;        // Only when stepping by warp.

  bool operator==(const PlayStep&) const = default;
};

}  // namespace gridlens
