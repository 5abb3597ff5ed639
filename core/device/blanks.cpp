#include "core/device/blanks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/base/integers.hpp"

namespace gridlens::hosted {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint32_t);
constexpr std::uint64_t kManyWords = 1024;

bool mayBeBlank(const Allocation& allocation) { return allocation.blank && allocation.written(); }

/// Whole words and whole elements, since the host never writes a record's padding.
std::uint64_t unitOf(const Allocation& allocation) {
  return std::lcm<std::uint64_t>(kWordBytes, allocation.array.type.bytes);
}

bool isBlank(std::span<const std::byte> unit, std::uint32_t blank) {
  if (unit.size() % kWordBytes != 0) return false;
  for (std::size_t at = 0; at < unit.size(); at += kWordBytes)
    if (std::memcmp(&unit[at], &blank, kWordBytes) != 0) return false;
  return true;
}

std::vector<AddressRange> blankRuns(const Allocation& allocation, std::span<const std::byte> bytes) {
  const std::uint64_t unit = unitOf(allocation);
  std::vector<AddressRange> runs;
  for (std::uint64_t at = 0; at < bytes.size(); at += unit) {
    if (!isBlank(bytes.subspan(at, std::min(unit, bytes.size() - at)), allocation.blank.value_or(0))) continue;
    if (runs.empty() || runs.back().end < at) runs.push_back({at, at});
    runs.back().end = std::min(at + unit, bytes.size());
  }
  return runs;
}

/// Integers may look blank by chance: one among many random words, or a short one at the edge of what was written.
void dropDoubtful(std::vector<AddressRange>& runs, const Allocation& allocation, std::uint64_t bytes) {
  const ElementType& type = allocation.array.type;
  if (type.isFloating() || type.spelling.ends_with("float16") || unitOf(allocation) > kWordBytes) return;
  if (!allocation.isTyped || type.bytes < kWordBytes) {
    for (AddressRange& run : runs)
      run = {run.begin > 0 ? run.begin + kWordBytes : 0, run.end < bytes ? run.end - kWordBytes : bytes};
    std::erase_if(runs, [](const AddressRange& run) { return run.begin >= run.end; });
  } else if (bytes >= kManyWords * kWordBytes && runs.size() == 1) {
    const auto [begin, end] = runs.front();
    if (end - begin == kWordBytes && begin > 0 && end < bytes) runs.clear();
  }
}

/// `offset` is where `bytes` start, at the start of a unit.
void markFilled(Allocation& allocation, std::uint64_t offset, std::span<const std::byte> bytes) {
  std::vector<AddressRange> blanks = blankRuns(allocation, bytes);
  dropDoubtful(blanks, allocation, bytes.size());
  std::uint64_t filledFrom = 0;
  for (const auto [begin, end] : blanks) {
    allocation.markWritten(offset + filledFrom, begin - filledFrom);
    filledFrom = end;
  }
  allocation.markWritten(offset + filledFrom, bytes.size() - filledFrom);
}

}  // namespace

void learnHostWrites(Channel& channel, Allocation& allocation, std::uint64_t offset, std::uint64_t bytes) {
  if (!mayBeBlank(allocation)) return;
  const std::uint64_t unit = unitOf(allocation);
  const std::uint64_t begin = offset / unit * unit;
  Bytes fetched = Bytes::unset(std::min(alignedUp(offset + bytes, unit), allocation.bytes) - begin);
  channel.fetch(allocation.address + begin, {fetched.data(), fetched.size()});
  markFilled(allocation, begin, fetched.span());
}

void learnHostWrites(Allocation& allocation) {
  if (mayBeBlank(allocation)) markFilled(allocation, 0, allocation.contents()->span());
}

void noteBlanksLeft(Record& record, const Allocation& allocation) {
  if (mayBeBlank(allocation) && allocation.isOutput && allocation.lastWriter &&
      allocation.naming != Allocation::Naming::None)
    record.addUnchecked(fmt::format("whether the host reads the elements of {} that the launches left unwritten",
                                    allocation.array.name));
}

}  // namespace gridlens::hosted
