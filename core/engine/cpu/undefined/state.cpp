#include "core/engine/cpu/undefined/state.hpp"

#include <algorithm>
#include <utility>

namespace gridlens::cpu::undefined {

void Memory::reset(std::span<const std::uint8_t> pattern, std::size_t stride, unsigned copies) {
  m_bits.assign(stride * copies + sizeof(std::uint64_t), 0);
  m_origins.clear();
  if (std::exchange(m_pattern, pattern.data()) != pattern.data())
    m_undefinedInPattern = pattern.size() - std::ranges::count(pattern, 0);
  m_undefinedBytes = m_undefinedInPattern * copies;
  for (unsigned copy = 0; copy < copies && m_undefinedBytes != 0; ++copy)
    std::memcpy(&m_bits[copy * stride], pattern.data(), pattern.size());
}

void Memory::write(std::size_t offset, unsigned bytes, const Taint& taint) {
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const auto bits = static_cast<std::uint8_t>(taint.bits >> 8 * byte);
    m_undefinedBytes += int{bits != 0} - int{m_bits[offset + byte] != 0};
    m_bits[offset + byte] = bits;
    if (bits == 0) continue;
    m_origins.resize(m_bits.size() / kOriginBytes);
    m_origins[(offset + byte) / kOriginBytes] = taint.origin;
  }
}

LaneMask Memory::undefinedLanes(const LaneOffsets& offsets, LaneMask lanes, unsigned part, std::size_t stride,
                                unsigned bytes) const {
  const std::uint8_t* bits = m_bits.data() + part;
  const std::uint64_t wanted = lowestBits(8 * bytes);
  LaneMask found = 0;
  for (const unsigned lane : EachLane{lanes}) {
    std::uint64_t word = 0;
    std::memcpy(&word, bits + lane * stride + offsets[lane], sizeof word);
    if (word & wanted) found |= laneBit(lane);
  }
  return found;
}

void Memory::define(const LaneOffsets& offsets, LaneMask lanes, unsigned part, std::size_t stride, unsigned bytes) {
  std::uint8_t* bits = m_bits.data() + part;
  std::uint64_t cleared = 0;
  for (const unsigned lane : EachLane{lanes}) {
    const std::size_t offset = lane * stride + offsets[lane];
    std::uint32_t word = 0;
    std::memcpy(&word, bits + offset, sizeof word);
    if (bytes == sizeof word && word == ~0U) {
      std::memset(bits + offset, 0, sizeof word);
      cleared += sizeof word;
    } else if (word != 0 || bytes > sizeof word) {
      write(offset + part, bytes, {});
    }
  }
  m_undefinedBytes -= cleared;
}

void FrameState::reset(const FunctionFacts& facts, std::size_t localStride) {
  m_facts = &facts;
  m_lanes = facts.atEntry;
  if (m_taints.size() < m_lanes.size()) m_taints.resize(m_lanes.size());
  locals.reset(facts.localBits, localStride, kWarpSize);
}

void FrameState::write(Slot slot, unsigned lane, Taint taint) {
  define(slot, laneBit(lane));
  taint.bits &= lowestBits(bitsOf(slot));
  if (taint.bits == 0 || slot.number == 0) return;
  auto& taints = m_taints[slot.number];
  if (!taints) taints = std::make_unique<std::array<Taint, kWarpSize>>();
  (*taints)[lane] = taint;
  m_lanes[slot.number].undefined |= laneBit(lane);
}

}  // namespace gridlens::cpu::undefined
