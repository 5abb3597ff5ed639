#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/engine/checks/lane_offsets.hpp"
#include "core/engine/cpu/op.hpp"
#include "core/model/finding.hpp"

/// Follows undefined values from where they arise to where they are used, bit by bit, as Valgrind's Memcheck does.
namespace gridlens::cpu::undefined {

enum class Cause : std::uint8_t {
  Unread,    // None yet. The variable or array from which it is first read will be its origin.
  Array,     // place: the allocation; offset: in bytes.
  Local,     // place: the function; offset: in its frame.
  Register,  // place: the function; offset: Slot::number.
  Shuffle,   // place: an Absence; offset: the lane that was read.
  Division,  // place: 1 for a remainder.
  Reported,  // A bad read or a stuck shuffle has a finding already, so what follows from it gets none.
};

enum class Absence : std::uint8_t { NoSuchThread, Exited, NotInMask };

/// Where an undefined value arose.
struct Origin {
  Cause cause = Cause::Unread;
  AccessKind access = AccessKind::Read;
  bool isCopy = true;  // Nothing was computed from it, so it may be the padding of a struct.
  std::uint32_t thread = 0;
  std::uint32_t place = 0;
  std::uint32_t offset = 0;
  int line = 0;
};

/// The undefined bits of one lane's value.
struct Taint {
  std::uint64_t bits = 0;
  Origin origin;

  /// Adds the bits of another. The first origin stays.
  void absorb(const Taint& other) {
    if (bits == 0 || (other.bits != 0 && origin.cause == Cause::Reported)) origin = other.origin;
    bits |= other.bits;
  }
  /// What is computed from all the bits of the value.
  Taint spread() const {
    Taint result{bits ? ~std::uint64_t{0} : 0, origin};
    result.origin.isCopy = false;
    return result;
  }
};

constexpr std::uint64_t lowestBits(unsigned count) { return ~std::uint64_t{0} >> (64 - count); }

/// The registers after number 0 hold no values, but stand for the words of an asynchronous copy while it is made.
inline constexpr std::uint32_t kCopyRegisters = 4;

struct RegisterLanes {
  LaneMask undefined = 0;
  LaneMask unset = 0;  // Those of them that were never written, and have no Taint yet.
};

/// What lowering works out for a function. Registers are indexed by Slot::number.
struct FunctionFacts {
  std::uint32_t number = 0;      // In the module.
  bool givesUnsetValue = false;  // It is ptx::kUnsetFunction.
  std::vector<std::uint8_t> registerBits;
  std::vector<bool> isInLibrary;  // For each PTX instruction.
  std::vector<RegisterLanes> atEntry;
  std::map<std::uint32_t, std::string> registerNames;           // Of those that hold a variable of the source.
  std::vector<std::uint8_t> localBits;                          // Those of one lane's frame that start undefined.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> fences;  // Where each ptx::kFenceVariable begins and ends.
};

/// The undefined bits of a frame's local memory, or of a block's shared array.
class Memory {
 public:
  /// Makes it `copies` of a pattern, `stride` bytes apart.
  void reset(std::span<const std::uint8_t> pattern, std::size_t stride, unsigned copies);
  bool isAllDefined() const { return m_undefinedBytes == 0; }

  /// An access has up to 8 bytes.
  std::uint64_t bitsAt(std::size_t offset, unsigned bytes) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &m_bits[offset], sizeof bits);
    return bits & lowestBits(8 * bytes);
  }
  Origin originAt(std::size_t offset) const { return m_origins.empty() ? Origin() : m_origins[offset / kOriginBytes]; }
  void write(std::size_t offset, unsigned bytes, const Taint& taint);
  // In these two, each lane has `bytes` at its offset plus `part`, in copies that are `stride` apart.
  LaneMask undefinedLanes(const LaneOffsets& offsets, LaneMask lanes, unsigned part, std::size_t stride,
                          unsigned bytes) const;
  void define(const LaneOffsets& offsets, LaneMask lanes, unsigned part, std::size_t stride, unsigned bytes);

 private:
  static constexpr std::size_t kOriginBytes = 4;

  std::vector<std::uint8_t> m_bits;
  std::vector<Origin> m_origins;  // Empty until an undefined value is stored.
  std::uint64_t m_undefinedBytes = 0;
  const std::uint8_t* m_pattern = nullptr;  // Of the last reset, and how many of its bytes are undefined.
  std::uint64_t m_undefinedInPattern = 0;
};

/// The undefined bits of one call's registers and local memory.
class FrameState {
 public:
  void reset(const FunctionFacts& facts, std::size_t localStride);

  /// Slots outside the frame have the number 0, which is always defined.
  LaneMask undefinedLanes(Slot slot) const { return m_lanes[slot.number].undefined; }
  bool isUnset(Slot slot, unsigned lane) const { return (m_lanes[slot.number].unset & laneBit(lane)) != 0; }
  /// For a lane that is undefined, and not unset.
  const Taint& taintOf(Slot slot, unsigned lane) const { return (*m_taints[slot.number])[lane]; }
  unsigned bitsOf(Slot slot) const { return m_facts->registerBits[slot.number]; }

  void define(Slot slot, LaneMask lanes) {
    m_lanes[slot.number].undefined &= ~lanes;
    m_lanes[slot.number].unset &= ~lanes;
  }
  void write(Slot slot, unsigned lane, Taint taint);

  Memory locals;

 private:
  const FunctionFacts* m_facts = nullptr;
  std::vector<RegisterLanes> m_lanes;
  std::vector<std::unique_ptr<std::array<Taint, kWarpSize>>> m_taints;  // Made when first needed.
};

}  // namespace gridlens::cpu::undefined
