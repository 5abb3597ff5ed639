#pragma once

#include <string_view>

#include "core/scenes/rows.hpp"

namespace gridlens::scenes {

struct Arrangement {
  /// Conditions that must all hold, joined by commas, `&&` or `and`: "blockIdx.x = 3, value >= 0.5". A phrase alone is
  /// looked for in the states, a number alone in every column, and "c[12]" among the elements.
  std::string filter;
  int sortColumn = -1;  // -1 for the rows' own order.
  bool descending = false;
};

/// The column with this name, in capitals or not. Throws an Error that suggests some.
std::size_t columnNamed(const Rows& rows, std::string_view name);

/// Rows as filtered and sorted. It never changes once it is made.
class Listing {
 public:
  /// More rows than this must be filtered before they can be sorted.
  static constexpr std::size_t kMaxSorted = std::size_t{1} << 25;

  /// Empty cells sort last, and ties keep their order. Throws Cancelled.
  Listing(SharedRows rows, const Arrangement& arrangement, const std::stop_token& stop = {});

  const Rows& rows() const { return *m_rows; }
  const SharedRows& sharedRows() const { return m_rows; }
  /// Why the filter or the sorting was left out, if it was.
  const std::string& complaint() const { return m_complaint; }

  std::uint32_t count() const { return m_order ? static_cast<std::uint32_t>(m_order->size()) : m_rows->count(); }
  std::uint32_t rowAt(std::uint32_t place) const { return m_order ? (*m_order)[place] : place; }
  std::optional<std::uint32_t> placeOf(const Target& target) const;

  // Lines of CSV, or with tabs for the clipboard. Text is quoted so that a spreadsheet cannot take it for a formula.
  std::string headerLine(char separator) const;
  void appendLines(std::string& out, std::uint32_t first, std::uint32_t end, char separator) const;
  /// A row with its columns' names as keys. An empty cell is null.
  std::string jsonObject(std::uint32_t place) const;

 private:
  void filter(std::string_view text, const std::stop_token& stop);
  void sort(std::size_t column, bool descending, const std::stop_token& stop);

  SharedRows m_rows;
  std::optional<std::vector<std::uint32_t>> m_order;  // Empty for all rows in their own order.
  std::string m_complaint;
};

using SharedListing = std::shared_ptr<const Listing>;

}  // namespace gridlens::scenes
