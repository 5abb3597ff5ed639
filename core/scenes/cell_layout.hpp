#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/dim3.hpp"

namespace gridlens::scenes {

/// A square of a picture. y runs down.
struct Cell {
  std::int64_t x = 0;
  std::int64_t y = 0;

  bool operator==(const Cell&) const = default;
};

struct CellRect {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  static CellRect of(Cell cell) { return {cell.x, cell.y, 1, 1}; }

  bool operator==(const CellRect&) const = default;
  std::int64_t right() const { return x + width; }
  std::int64_t bottom() const { return y + height; }
  bool empty() const { return width <= 0 || height <= 0; }
  double area() const { return empty() ? 0 : static_cast<double>(width) * static_cast<double>(height); }
  bool contains(Cell cell) const { return cell.x >= x && cell.x < right() && cell.y >= y && cell.y < bottom(); }
  CellRect intersected(const CellRect& other) const;
};

/// The corners of a closed shape, on the lines between cells.
using Outline = std::vector<Cell>;

/// Where positions on up to three axes lie on the page: a line is wrapped into rows, and slices stand side by side.
class CellLayout {
 public:
  CellLayout() = default;
  /// `wrap` is the row length if `size` has one axis. `slice` picks one z; without it all are laid out.
  CellLayout(const Dim3& size, std::int64_t wrap, std::optional<std::uint64_t> slice = {});

  /// A row length for `count` cells that suits a screen. In a short line it keeps blocks of `blockLength` rectangular.
  static std::int64_t suitableWrap(std::uint64_t count, std::uint64_t blockLength);

  /// Puts this many consecutive elements in each cell, as the channels of a pixel. It must come before makeRoomFor.
  void setChannels(std::int64_t channels) { m_channels = channels; }
  std::int64_t channels() const { return m_channels; }

  /// Adds rows above and below for elements (rising) outside the data. Long empty stretches shrink to one row.
  void makeRoomFor(const std::vector<std::int64_t>& strays);
  /// Adds columns to the left and the right of data that has one slice.
  void makeRoomBeside(std::int64_t left, std::int64_t right);

  const Dim3& size() const { return m_size; }
  bool isWrapped() const { return m_wrapped; }
  std::int64_t rowLength() const { return m_width; }
  std::int64_t sliceCount() const { return m_slices; }
  std::int64_t firstSlice() const { return m_firstSlice; }
  CellRect sliceRect(std::int64_t nth) const;
  std::int64_t gap() const { return m_gap; }
  CellRect bounds() const;

  std::optional<Dim3> positionAt(Cell cell) const;
  std::optional<Cell> cellOf(const Dim3& position) const;
  /// By flat index, which may lie outside the data. A cell with channels gives its first.
  std::optional<std::int64_t> elementAt(Cell cell) const;
  std::optional<Cell> cellOfElement(std::int64_t element) const;
  /// Whether the elements along this row of the page count up by one.
  bool hasPlainRows() const { return m_across == 1; }

  std::vector<CellRect> rectsOf(const Box& box) const;
  /// The edge of a box in each slice that it meets.
  std::vector<Outline> outlinesOf(const Box& box) const;

  struct Tick {
    std::int64_t cell;
    std::int64_t number;
  };
  /// Numbers for the columns (axis 0) or rows in [from, to), at least `spacing` apart and in step with `unit`.
  std::vector<Tick> ticks(int axis, std::int64_t from, std::int64_t to, std::int64_t spacing, std::int64_t unit) const;

 private:
  /// A row of the data's flat order that lies outside it, and where on the page it is.
  struct StrayRow {
    std::int64_t row;
    std::int64_t y;
  };

  std::optional<std::int64_t> flatPlaceAt(Cell cell) const;
  std::int64_t dataRows() const { return m_height * static_cast<std::int64_t>(m_size.z); }
  std::int64_t leftOfStrays(std::int64_t row) const { return row < 0 ? 0 : sliceRect(m_slices - 1).x; }

  Dim3 m_size = kOrigin;
  bool m_wrapped = false;
  std::int64_t m_width = 1;  // Of one slice.
  std::int64_t m_height = 0;
  std::int64_t m_channels = 1;
  std::int64_t m_firstSlice = 0;
  std::int64_t m_slices = 1;
  std::int64_t m_across = 1;
  std::int64_t m_gap = 0;
  std::int64_t m_left = 0;
  std::int64_t m_right = 0;
  std::vector<StrayRow> m_strayRows;  // Rising.
};

}  // namespace gridlens::scenes
