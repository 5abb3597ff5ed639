#include "core/engine/cpu/runtime/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "core/engine/cpu/instructions/lanewise.hpp"
#include "core/engine/cpu/simd/kernels.hpp"

namespace gridlens::cpu {
namespace {

using instructions::Lane;

constexpr unsigned kGroup = LaneOffsets::kGroup;

/// Calls `moveRun` with the first lane of each group that is one run of single values, and gives the other lanes.
template <class MoveRun>
LaneMask moveRuns(const MemoryOp& memory, const LaneOffsets& offsets, LaneMask lanes, MoveRun moveRun) {
  for (unsigned first = 0; first < kWarpSize && memory.components == 1; first += kGroup) {
    if (!offsets.isRun(lanes, first, kGroup)) continue;
    moveRun(first);
    lanes &= ~laneRange(first, kGroup);
  }
  return lanes;
}

template <class T>
void load(const MemoryOp& memory, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
          LaneMask lanes) {
  lanes = moveRuns(memory, offsets, lanes, [&](unsigned first) {
    std::array<T, kGroup> run;
    std::memcpy(run.data(), data + offsets[first], sizeof run);
    std::ranges::copy(run, context.at<Lane<T>>(op.slots[0]) + first);
  });
  for (unsigned component = 0; component < memory.components; ++component, data += sizeof(T)) {
    auto* values = context.at<Lane<T>>(op.slots[component]);
    for (const unsigned lane : EachLane{lanes}) {
      T value;
      std::memcpy(&value, data + offsets[lane], sizeof value);
      values[lane] = +value;
    }
  }
}

template <class T>
void store(const MemoryOp& memory, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
           LaneMask lanes) {
  lanes = moveRuns(memory, offsets, lanes, [&](unsigned first) {
    std::array<T, kGroup> run;
    std::copy_n(context.at<Lane<T>>(op.slots[0]) + first, kGroup, run.begin());
    std::memcpy(data + offsets[first], run.data(), sizeof run);
  });
  for (unsigned component = 0; component < memory.components; ++component, data += sizeof(T)) {
    const auto* values = context.at<Lane<T>>(op.slots[component]);
    for (const unsigned lane : EachLane{lanes}) std::memcpy(data + offsets[lane], values + lane, sizeof(T));
  }
}

template <class T>
void update(const MemoryOp& memory, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
            LaneMask lanes) {
  const auto operand = [&](std::size_t slot, unsigned lane) {
    return static_cast<T>(context.at<Lane<T>>(op.slots[slot])[lane]);
  };
  for (const unsigned lane : EachLane{lanes}) {
    T old;
    std::memcpy(&old, data + offsets[lane], sizeof old);
    const auto updated = static_cast<T>(memory.combine(old, operand(1, lane), operand(2, lane)));
    std::memcpy(data + offsets[lane], &updated, sizeof updated);
    context.at<Lane<T>>(op.slots[0])[lane] = old;
  }
}

void loadWord(const MemoryOp&, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
              LaneMask lanes) {
  simd::kAddressing.load32(context.at<std::uint32_t>(op.slots[0]), data, offsets, lanes);
}

void storeWord(const MemoryOp&, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
               LaneMask lanes) {
  simd::kAddressing.store32(context.at<std::uint32_t>(op.slots[0]), data, offsets, lanes);
}

template <class T>
Transfer transferOf(AccessKind kind, bool isSigned) {
  if (kind == AccessKind::Read) return isSigned ? load<std::make_signed_t<T>> : load<T>;
  return kind == AccessKind::Write ? store<T> : update<T>;
}

}  // namespace

void swapWide(const MemoryOp& memory, const Op& op, const Context& context, std::byte* data, const LaneOffsets& offsets,
              LaneMask lanes) {
  for (const unsigned lane : EachLane{lanes}) {
    const auto value = [&](std::size_t slot) -> auto& { return context.at<std::uint64_t>(op.slots[slot])[lane]; };
    const std::array expected{value(0), value(1)};
    const std::array wanted{value(2), value(3)};
    std::array<std::uint64_t, 2> old{};
    std::memcpy(old.data(), data + offsets[lane], sizeof old);
    if (memory.form.isExchange || old == expected) std::memcpy(data + offsets[lane], wanted.data(), sizeof wanted);
    value(0) = old[0];
    value(1) = old[1];
  }
}

Transfer transferFor(AccessKind kind, ptx::Type type, std::size_t components) {
  if (type.bits == 32 && components == 1 && kind != AccessKind::Atomic)
    return kind == AccessKind::Read ? loadWord : storeWord;
  switch (type.bits) {
    case 8: return transferOf<std::uint8_t>(kind, type.isSigned());
    case 16: return transferOf<std::uint16_t>(kind, type.isSigned());
    case 32: return transferOf<std::uint32_t>(kind, false);
    default: return transferOf<std::uint64_t>(kind, false);
  }
}

}  // namespace gridlens::cpu
