#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/lanes.hpp"
#include "core/model/plan.hpp"
#include "core/model/ptx_listing.hpp"

namespace gridlens {

/// All that one block of a launch did, kept so that any moment of it can be shown without running it again.
/// A moment is a number of steps done: 0 is the block's start.
struct Trace {
  static constexpr std::size_t kUsualSteps = 100'000;
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  struct Instruction {
    std::uint32_t row = 0;  // Of `ptx`.
    LaneMask lanes = 0;
  };

  /// One warp runs one line once. A line that calls a function comes after that function's steps.
  struct Step {
    unsigned warp = 0;
    LaneMask lanes = 0;
    std::vector<LaneMask> parts;  // Of the line's statements that only some of those ran, as in `if (c) x = 1;`.
    int line = 0;
    int lastLine = 0;
    int callLine = 0;             // Where its function was called; 0 in the kernel.
    std::vector<int> begunLines;  // Those whose calls have led to this step since the one before.
    unsigned phase = 0;           // How many barriers the block had passed.
    bool waits = false;           // It ends at a barrier.
    bool passesBarrier = false;   // With it, the whole block has arrived.
    std::uint32_t scope = 0;      // An index into `scopes`.
    std::vector<std::uint32_t> accesses;
    std::vector<Instruction> instructions;
    std::optional<std::size_t> finding;  // An index into `findings`.

    bool covers(int wanted) const { return line <= wanted && wanted <= lastLine; }
    /// The lanes that did more than test a condition.
    LaneMask working() const;
  };

  /// One thread's access to one element.
  struct Access {
    std::int64_t element = 0;
    std::uint32_t step = 0;
    std::uint32_t instruction = 0;  // How many of the step's are done with it.
    std::uint32_t value = kNone;    // Of a write: where the element's new bytes are in `values`.
    /// Of a read, the write that it saw, or kNone. Of a write, what went into it: see `sourcesOf`.
    std::uint32_t origin = kNone;
    std::uint16_t memory = 0;  // An index into `memories`.
    std::uint16_t thread = 0;
    AccessKind kind = AccessKind::Read;
    bool isOutside = false;
    bool isOfOtherBlock = false;  // A write while this block waited.

    bool writes() const { return kind != AccessKind::Read; }
  };

  struct Memory {
    Array array;  // Its `contents` are those at the block's start; null for a shared array.
    std::uint64_t address = 0;
    SharedBytes isSet;  // At the block's start, a byte for each element. Null if all have values.
    /// The writes, in order, of each element that the block touches. They are indices into `accesses`.
    std::map<std::int64_t, std::vector<std::uint32_t>> histories;

    bool isWritten() const;
  };

  /// A number that a thread keeps: a variable, or an element or a member of one.
  struct Field {
    std::string variable;
    std::string name;  // "i", "sums[2]", "p.x"
    ptx::Type type;    // See DebugInfo::Number.
  };

  /// What the lanes of a warp hold in a field from the end of some step on.
  struct Holding {
    std::uint32_t step = 0;
    LaneMask declared = 0;
    LaneMask set = 0;
    std::array<std::uint64_t, kWarpSize> bits{};
  };

  struct Scope {
    unsigned depth = 0;                 // Of calls.
    std::vector<std::uint32_t> fields;  // In the order of their declarations, without the hidden ones.

    auto operator<=>(const Scope&) const = default;
  };

  struct Warp {
    LaneMask lanes = 0;
    std::vector<std::uint32_t> steps;
    bool hasFinished = false;
    std::map<std::pair<unsigned, std::uint32_t>, std::vector<Holding>> holdings;  // By depth and field.
  };

  Launch launch;
  std::uint64_t block = 0;
  std::vector<std::string> lines;  // Of the source; line N is at N - 1.
  PtxListing ptx;
  std::vector<Finding> findings;
  std::string whyNoVariables;  // Empty if they are known.
  std::string whyUnfinished;   // Empty if the block ran to its end.

  std::vector<Step> steps;
  std::vector<Warp> warps;
  std::vector<Memory> memories;
  std::vector<Access> accesses;
  std::vector<std::byte> values;
  std::vector<Field> fields;
  std::vector<Scope> scopes;
  /// Each joins two origins. An origin is kNone, a read, or kJoin plus an index into this.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> joins;
  static constexpr std::uint32_t kJoin = 1U << 31;

  /// The reads that a write's value or address was computed from: at most `most`, the latest first.
  std::vector<std::uint32_t> sourcesOf(const Access& write, std::size_t most) const;
  /// An element's bytes as a write left them, or with kNone as the block found them. Null if it has no value.
  const std::byte* bytesAfter(std::uint32_t write, const Memory& memory, std::int64_t element) const;
  /// Null if the field has not been declared by that moment.
  const Holding* holdingAt(std::size_t moment, unsigned warp, unsigned depth, std::uint32_t field) const;
  /// The warp's latest step before that moment, or null.
  const Step* latestStep(std::size_t moment, unsigned warp) const;
  /// Without the indentation. Empty if there is no such line.
  std::string_view textOf(int line) const;
};

}  // namespace gridlens
