#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "core/model/finding.hpp"

namespace gridlens {

/// Counts distinct elements anywhere in the 64-bit range, in bounded memory.
class ElementSet {
 public:
  ElementSet() = default;
  ElementSet(const ElementSet&) = delete;
  ElementSet& operator=(const ElementSet&) = delete;

  void insert(std::int64_t element);
  /// Those from `first`, a multiple of 64, that have their bit set.
  void insert(std::int64_t first, std::uint64_t bits);
  void merge(const ElementSet& other);
  bool isOverfull() const { return m_range.countIsLowerBound; }
  ElementRange range() const;

 private:
  static constexpr int kPageShift = 10;
  static constexpr std::size_t kMaxPages = std::size_t{1} << 17;
  using Page = std::array<std::uint64_t, (1 << kPageShift) / 64>;

  void widen(std::int64_t lowest, std::int64_t highest);
  Page* page(std::int64_t number);

  std::unordered_map<std::int64_t, Page> m_pages;
  std::int64_t m_latestNumber = 0;
  Page* m_latest = nullptr;
  ElementRange m_range;
};

}  // namespace gridlens
