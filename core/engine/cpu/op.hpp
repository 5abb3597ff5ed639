#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/lanes.hpp"

namespace gridlens::cpu {

enum class Bank : std::uint8_t {
  Frame,   // The running function's registers.
  Launch,  // Immediates, kernel parameters, blockDim and gridDim.
  Block,   // blockIdx.
  Warp,    // threadIdx, the lane's number and the like.
};
inline constexpr std::size_t kBanks = 4;

/// Where an operand's 32 lanes lie, side by side. A lane takes 8 bytes for 64-bit values and 4 bytes for narrower
/// ones, which a writer extends by its own signedness and a reader truncates. A predicate is one LaneMask.
struct Slot {
  std::uint32_t offset = 0;
  Bank bank = Bank::Frame;
  std::uint32_t number : 24 = 0;  // Tells apart the registers of a function, which may share an offset. Else 0.

  bool operator==(const Slot&) const = default;
};

class WarpRunner;

/// What an instruction sees of its warp.
struct Context {
  std::array<std::byte*, kBanks> banks{};
  WarpRunner* runner = nullptr;  // For instructions that do more than compute.

  template <class T>
  T* at(Slot slot) const {
    return reinterpret_cast<T*>(banks[static_cast<std::size_t>(slot.bank)] + slot.offset);
  }
};

struct Op;

/// Executes an op for `lanes`, which is never empty, and leaves the other lanes of its results alone.
/// A result may share its slot with a source of the same width, so read a lane before writing it.
using Handler = void (*)(const Op& op, const Context& context, LaneMask lanes);

/// One lowered instruction.
struct Op {
  Handler run = nullptr;
  std::uint64_t immediate = 0;  // Whatever the decoder wants its handler to know.
  std::array<Slot, 6> slots{};  // Results first, then sources.
  Slot guard;
  LaneMask guardFlip = 0;         // All ones for @!p.
  LaneMask deadLanes = 0;         // All ones where the result's other lanes are of no use, so that they may be written.
  std::int32_t instruction = -1;  // An index into the PTX function's body.
  bool isGuarded = false;
  bool isPure = false;  // It only sets slot 0 from the others, and cannot fail.
};

}  // namespace gridlens::cpu
