#include "core/engine/checks/element_set.hpp"

#include <algorithm>
#include <bit>

namespace gridlens {

void ElementSet::widen(std::int64_t lowest, std::int64_t highest) {
  m_range.lowest = m_range.count == 0 ? lowest : std::min(m_range.lowest, lowest);
  m_range.highest = m_range.count == 0 ? highest : std::max(m_range.highest, highest);
}

ElementSet::Page* ElementSet::page(std::int64_t number) {
  if (m_latest && number == m_latestNumber) return m_latest;
  if (m_pages.size() == kMaxPages && !m_pages.contains(number)) {
    m_range.countIsLowerBound = true;
    return nullptr;
  }
  m_latestNumber = number;
  return m_latest = &m_pages[number];
}

void ElementSet::insert(std::int64_t element) { insert(element & ~63, std::uint64_t{1} << (element & 63)); }

void ElementSet::insert(std::int64_t first, std::uint64_t bits) {
  widen(first + std::countr_zero(bits), first + (63 - std::countl_zero(bits)));
  // Once the count is only a bound, a cache miss for each element would buy little.
  Page* words = isOverfull() ? nullptr : page(first >> kPageShift);
  if (!words) return;
  std::uint64_t& word = (*words)[(first >> 6) & (words->size() - 1)];
  const std::uint64_t added = bits & ~word;
  m_range.count += added & (added - 1) ? std::popcount(added) : added != 0;
  word |= bits;
}

ElementRange ElementSet::range() const {
  ElementRange range = m_range;
  const auto span = static_cast<std::uint64_t>(range.highest - range.lowest) + 1;
  if (span == range.count || span > kMaxPages << kPageShift) return range;
  std::vector<bool> members(span);
  for (const auto& [number, words] : m_pages)
    for (std::size_t word = 0; word < words.size(); ++word)
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
        members[(number << kPageShift) + 64 * word + std::countr_zero(bits) - range.lowest] = true;
  range.members = std::make_shared<const std::vector<bool>>(std::move(members));
  return range;
}

void ElementSet::merge(const ElementSet& other) {
  if (other.m_range.count == 0) return;
  widen(other.m_range.lowest, other.m_range.highest);
  m_range.countIsLowerBound |= other.m_range.countIsLowerBound;
  for (const auto& [number, theirs] : other.m_pages) {
    Page* mine = page(number);
    for (std::size_t word = 0; mine && word < theirs.size(); ++word) {
      m_range.count += std::popcount(theirs[word] & ~(*mine)[word]);
      (*mine)[word] |= theirs[word];
    }
  }
}

}  // namespace gridlens
