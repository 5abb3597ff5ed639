#include "core/device/blanks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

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

/// Among many random integers, one may have that value by chance.
bool mayBeChance(const Allocation& allocation, std::uint64_t at, std::uint64_t bytes) {
  return unitOf(allocation) == kWordBytes && !allocation.array.type.isFloating() && bytes >= kManyWords * kWordBytes &&
         at != 0 && at + kWordBytes != bytes;
}

/// `offset` is where `bytes` start, at the start of a unit.
void markFilled(Allocation& allocation, std::uint64_t offset, std::span<const std::byte> bytes) {
  const std::uint64_t unit = unitOf(allocation);
  const std::uint32_t blank = allocation.blank.value_or(0);
  std::uint64_t filledFrom = 0;
  std::uint64_t blanks = 0;
  for (std::uint64_t at = 0; at < bytes.size(); at += unit) {
    if (!isBlank(bytes.subspan(at, std::min(unit, bytes.size() - at)), blank)) continue;
    if (filledFrom < at) allocation.markWritten(offset + filledFrom, at - filledFrom);
    filledFrom = at + unit;
    ++blanks;
  }
  if (blanks == 1 && mayBeChance(allocation, filledFrom - unit, bytes.size())) filledFrom -= unit;
  if (filledFrom < bytes.size()) allocation.markWritten(offset + filledFrom, bytes.size() - filledFrom);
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
  if (mayBeBlank(allocation) && allocation.lastWriter && allocation.naming != Allocation::Naming::None)
    record.addUnchecked(fmt::format("whether the host reads the elements of {} that the launches left unwritten",
                                    allocation.array.name));
}

}  // namespace gridlens::hosted
