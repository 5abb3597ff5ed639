#include "core/model/trace.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/base/text_edit.hpp"

namespace gridlens {

LaneMask Trace::Step::working() const {
  return parts.empty() ? lanes : std::reduce(parts.begin(), parts.end(), LaneMask{0}, std::bit_or<>());
}

bool Trace::Memory::isWritten() const {
  return std::ranges::any_of(histories, [](const auto& each) { return !each.second.empty(); });
}

std::vector<std::uint32_t> Trace::sourcesOf(const Access& write, std::size_t most) const {
  std::vector<std::uint32_t> reads;
  std::unordered_set<std::uint32_t> seen{kNone};
  for (std::vector<std::uint32_t> pending{write.origin}; !pending.empty() && reads.size() < most;) {
    const std::uint32_t origin = pending.back();
    pending.pop_back();
    if (!seen.insert(origin).second) continue;
    if (origin < kJoin) {
      reads.push_back(origin);
    } else {
      pending.push_back(joins[origin - kJoin].first);
      pending.push_back(joins[origin - kJoin].second);
    }
  }
  return reads;
}

const std::byte* Trace::bytesAfter(std::uint32_t write, const Memory& memory, std::int64_t element) const {
  if (write != kNone) return accesses[write].value == kNone ? nullptr : &values[accesses[write].value];
  const Array& array = memory.array;
  if (!array.contents || static_cast<std::uint64_t>(element) >= array.contents->size() / array.type.bytes ||
      (memory.isSet && memory.isSet->data()[element] == std::byte{0}))
    return nullptr;
  return array.contents->data() + element * array.type.bytes;
}

const Trace::Holding* Trace::holdingAt(std::size_t moment, unsigned warp, unsigned depth, std::uint32_t field) const {
  const auto found = warps[warp].holdings.find({depth, field});
  if (found == warps[warp].holdings.end()) return nullptr;
  const auto later = std::ranges::lower_bound(found->second, moment, {}, &Holding::step);
  return later == found->second.begin() ? nullptr : &later[-1];
}

const Trace::Step* Trace::latestStep(std::size_t moment, unsigned warp) const {
  const auto later = std::ranges::lower_bound(warps[warp].steps, moment);
  return later == warps[warp].steps.begin() ? nullptr : &steps[later[-1]];
}

std::string_view Trace::textOf(int line) const {
  return line < 1 || line > std::ssize(lines) ? std::string_view() : trimmed(lines[line - 1]);
}

}  // namespace gridlens
