#include "core/engine/cpu/runtime/launch_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/model/resumption.hpp"

namespace gridlens::cpu {
namespace {

SharedBytes initialValue(const LaunchPlan& plan, const Layout& layout, const ptx::Variable& variable) {
  if (variable.initial.empty() && variable.relocations.empty()) return nullptr;
  auto bytes = std::make_shared<Bytes>(variable.bytes);
  std::copy_n(variable.initial.begin(), std::min<std::size_t>(variable.initial.size(), variable.bytes), bytes->data());
  for (const ptx::Relocation& relocation : variable.relocations) {
    const auto address = layout.addressOf(relocation.symbol);
    if (!address || relocation.offset + relocation.bytes > variable.bytes)
      throw Error(fmt::format("gridlens cannot put the address of {} in {}", relocation.symbol, variable.name),
                  plan.file);
    const std::uint64_t value = (*address + relocation.addend) >> 8 * relocation.firstByte;
    std::memcpy(bytes->data() + relocation.offset, &value, relocation.bytes);
  }
  return bytes;
}

Bytes makeWarpBanks(const Dim3& block) {
  const auto warps = static_cast<unsigned>((block.volume() + kWarpSize - 1) / kWarpSize);
  Bytes banks(warps * kWarpBankBytes);
  for (unsigned thread = 0; thread < warps * kWarpSize; ++thread) {
    const unsigned warp = thread / kWarpSize;
    const unsigned lane = thread % kWarpSize;
    const Dim3 index = block.indexOf(thread);
    const LaneMask mine = laneBit(lane);
    const LaneMask below = mine - 1;
    const std::array<std::uint64_t, kWarpRegisters.size()> values{
        index.x, index.y, index.z, lane, warp, mine, below, below | mine, ~(below | mine), ~below};
    for (std::size_t special = 0; special < values.size(); ++special)
      banks.as<Lanes32>()[warp * values.size() + special][lane] = values[special];
  }
  return banks;
}

}  // namespace

DeviceMemory::DeviceMemory(const LaunchPlan& plan, const Layout& layout) : arrays(layout.allocations().size()) {
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const Allocation& allocation = layout.allocations()[number];
    SharedBytes& contents = arrays[number].contents;
    if (allocation.space == ptx::Space::Shared) continue;
    if (number < plan.arrays.size()) contents = plan.arrays[number].contents;
    if (contents && contents->size() < allocation.bytes) {
      auto whole = std::make_shared<Bytes>(allocation.bytes);
      std::ranges::copy(contents->span(), whole->data());
      contents = std::move(whole);
    }
    if (!contents && allocation.variable) contents = initialValue(plan, layout, *allocation.variable);
  }
  if (!plan.resumed) return;
  for (std::size_t number = 0; number < plan.resumed->arrays.size(); ++number)
    arrays[number].written = plan.resumed->arrays[number].written;
  if (plan.resumed->heap) heap = Heap(*plan.resumed->heap);
}

LaunchState::LaunchState(const LaunchJob& job)
    : LaunchJob(job), warpBanks(makeWarpBanks(launch.block)), m_copies(before.arrays.size()) {
  for (std::size_t number = 0; number < before.arrays.size(); ++number) {
    const Allocation& allocation = layout.allocations()[number];
    Region& region = regions.emplace_back(Region{.array = number, .isInput = allocation.isInput});
    if (allocation.space == ptx::Space::Shared || number == layout.heap()) continue;
    region.bytes = allocation.bytes;
    if (!before.arrays[number].contents) m_copies[number] = std::make_shared<Bytes>(region.bytes);
    const Bytes& contents = m_copies[number] ? *m_copies[number] : *before.arrays[number].contents;
    region.data = const_cast<std::byte*>(contents.data());
  }
  if (program.usesHeap || before.heap.usedBytes() > 0) {
    heap = Heap(before.heap.contents());
    regions[layout.heap()] = {
        .data = heap.data(), .bytes = Heap::kTotalBytes, .array = layout.heap(), .isWritable = true};
  }
}

LaunchState::LaunchState(const LaunchJob& job, Observer& observer) : LaunchState(job) { this->observer = &observer; }

LaunchState::LaunchState(const LaunchJob& job, const std::vector<bool>& watched) : LaunchState(job) {
  this->watched = watched;
  for (Region& region : regions) {
    const Allocation& allocation = layout.allocations()[region.array];
    region.readsPlainly = region.array != layout.heap();
    if (!region.isWritable && (!watched[region.array] || allocation.space != ptx::Space::Global)) continue;
    if (!region.isWritable) makeWritable(region);
    region.writesPlainly = region.readsPlainly && !region.isInput && !options.schedule;
    const SharedBytes& written = before.arrays[region.array].written;
    region.shadow =
        &m_shadows.emplace_back(Shadow::global(region.bytes, allocation.granuleShift, allocation.startsUninitialized,
                                               written ? written->as<std::uint8_t>() : nullptr));
  }
}

void LaunchState::makeWritable(Region& region) {
  std::shared_ptr<Bytes>& copy = m_copies[region.array];
  if (!copy) copy = std::make_shared<Bytes>(std::span<const std::byte>(region.data, region.bytes));
  region.data = copy->data();
  region.isWritable = true;
}

void LaunchState::allowThreads() {
  isParallel = true;
  for (Region& region : regions)
    if (region.shadow) region.pages = m_pages.emplace_back((region.bytes >> PageHolder::kPageShift) + 1).data();
}

void LaunchState::commit(DeviceMemory& memory) {
  for (const Region& region : regions) {
    ArrayState& array = memory.arrays[region.array];
    if (region.isWritable && m_copies[region.array]) array.contents = m_copies[region.array];
    if (!region.shadow || !layout.allocations()[region.array].tracksWrites) continue;
    auto written = array.written ? std::make_shared<Bytes>(array.written->span())
                                 : std::make_shared<Bytes>(region.shadow->granules());
    region.shadow->collectWritten(written->as<std::uint8_t>());
    array.written = std::move(written);
  }
  if (heap.usedBytes() > 0) memory.heap = std::move(heap);
}

}  // namespace gridlens::cpu
