#include "core/scenes/cell_layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/integers.hpp"

namespace gridlens::scenes {
namespace {

constexpr double kPageAspect = 2.1;
constexpr std::uint64_t kLongestFittedLine = 256;

std::int64_t ceilDivide(std::int64_t a, std::int64_t b) { return floorDivide(a + b - 1, b); }
std::int64_t signedOf(std::uint64_t value) { return static_cast<std::int64_t>(value); }

std::int64_t tickStep(std::int64_t spacing, std::int64_t unit) {
  for (std::int64_t step = spacing; step <= unit; ++step)
    if (unit % step == 0) return step;
  std::int64_t step = unit;
  while (step < spacing) step *= 2;
  return step;
}

}  // namespace

CellRect CellRect::intersected(const CellRect& other) const {
  const std::int64_t left = std::max(x, other.x);
  const std::int64_t top = std::max(y, other.y);
  return {left, top, std::min(right(), other.right()) - left, std::min(bottom(), other.bottom()) - top};
}

CellLayout::CellLayout(const Dim3& size, std::int64_t wrap, std::optional<std::uint64_t> slice)
    : m_size(size), m_wrapped(size.y == 1 && size.z == 1) {
  if (size.volume() == 0) {
    m_size = {0, 1, 1};
    m_wrapped = true;
  }
  m_width = m_wrapped ? std::max<std::int64_t>(wrap, 1) : signedOf(size.x);
  m_height = m_wrapped ? ceilDivide(signedOf(m_size.x), m_width) : signedOf(size.y);
  if (m_size.z == 1) return;

  m_gap = std::max<std::int64_t>(1, (std::max(m_height, m_width / 2) + 2) / 4);
  if (slice) {
    m_firstSlice = signedOf(std::min(*slice, size.z - 1));
    m_gap = 0;
    return;
  }
  m_slices = signedOf(size.z);
  const double tallness = static_cast<double>(m_height + m_gap) / static_cast<double>(m_width + m_gap);
  const auto ideal = static_cast<std::int64_t>(std::sqrt(static_cast<double>(m_slices) * tallness * kPageAspect));
  const auto widthNeeded = [&](std::int64_t across) {
    return std::max(static_cast<double>(across),
                    static_cast<double>(ceilDivide(m_slices, across)) * tallness * kPageAspect);
  };
  for (const std::int64_t tried : {ideal, ideal + 1, ideal + 2}) {
    const std::int64_t across =
        ceilDivide(m_slices, ceilDivide(m_slices, std::clamp<std::int64_t>(tried, 1, m_slices)));
    if (widthNeeded(across) < widthNeeded(m_across)) m_across = across;
  }
}

std::int64_t CellLayout::suitableWrap(std::uint64_t count, std::uint64_t blockLength) {
  const std::uint64_t block = std::clamp<std::uint64_t>(blockLength, 1, 4096);
  if (count <= 16) {
    const std::uint64_t whole = (count + block - 1) / block * block;
    return signedOf(std::max<std::uint64_t>(whole > 0 && whole <= 16 ? whole : count, count == 0 ? 16 : 1));
  }
  const double ideal = std::sqrt(static_cast<double>(count) * kPageAspect);
  const auto misfit = [&](std::uint64_t width) { return std::abs(std::log2(static_cast<double>(width) / ideal)); };
  // A longer line keeps its shape whatever the block, so that it holds still under the block's slider.
  if (count > kLongestFittedLine) return signedOf(std::bit_floor(static_cast<std::uint64_t>(ideal * 1.41)));
  std::uint64_t best = block;
  for (std::uint64_t width = 1; width < block; ++width)
    if (block % width == 0 && misfit(width) < misfit(best)) best = width;
  for (std::uint64_t width = block; width < count; width *= 2)
    if (misfit(width) < misfit(best)) best = width;
  return signedOf(misfit(best) < 1.3 ? best : std::bit_floor(static_cast<std::uint64_t>(ideal * 1.4)));
}

void CellLayout::makeRoomFor(const std::vector<std::int64_t>& strays) {
  std::vector<std::int64_t> rows;
  for (const std::int64_t element : strays) {
    const std::int64_t row = floorDivide(element, m_width * m_channels);
    if ((row < 0 || row >= dataRows()) && (rows.empty() || rows.back() != row)) rows.push_back(row);
  }
  const auto after = std::ranges::lower_bound(rows, 0);
  const auto distance = [](std::int64_t rowsApart) { return std::min<std::int64_t>(rowsApart, 2); };
  if (m_firstSlice == 0) {
    StrayRow last{0, 0};
    for (auto row = std::make_reverse_iterator(after); row != rows.rend(); ++row)
      m_strayRows.push_back(last = {*row, last.y - distance(last.row - *row)});
    std::ranges::reverse(m_strayRows);
  }
  if (m_firstSlice + m_slices == signedOf(m_size.z)) {
    StrayRow last{dataRows() - 1, sliceRect(m_slices - 1).bottom() - 1};
    for (auto row = after; row != rows.end(); ++row)
      m_strayRows.push_back(last = {*row, last.y + distance(*row - last.row)});
  }
}

void CellLayout::makeRoomBeside(std::int64_t left, std::int64_t right) {
  m_left = left;
  m_right = right;
}

CellRect CellLayout::sliceRect(std::int64_t nth) const {
  return {nth % m_across * (m_width + m_gap), nth / m_across * (m_height + m_gap), m_width, m_height};
}

CellRect CellLayout::bounds() const {
  std::int64_t top = 0;
  std::int64_t bottom = sliceRect(m_slices - 1).bottom();
  if (!m_strayRows.empty()) {
    top = std::min(top, m_strayRows.front().y);
    bottom = std::max(bottom, m_strayRows.back().y + 1);
  }
  top -= m_gap;  // For the first slices' captions.
  return {-m_left, top, m_left + m_across * (m_width + m_gap) - m_gap + m_right, bottom - top};
}

std::optional<Dim3> CellLayout::positionAt(Cell cell) const {
  if (cell.x < 0 || cell.y < 0) return std::nullopt;
  std::int64_t nth = 0;
  if (m_slices > 1) {
    const std::int64_t column = cell.x / (m_width + m_gap);
    nth = cell.y / (m_height + m_gap) * m_across + column;
    if (column >= m_across || nth >= m_slices) return std::nullopt;
    cell = {cell.x % (m_width + m_gap), cell.y % (m_height + m_gap)};
  }
  if (cell.x >= m_width || cell.y >= m_height) return std::nullopt;
  const auto x = static_cast<std::uint64_t>(m_wrapped ? cell.y * m_width + cell.x : cell.x);
  if (x >= m_size.x) return std::nullopt;
  return Dim3{x, m_wrapped ? 0 : static_cast<std::uint64_t>(cell.y), static_cast<std::uint64_t>(m_firstSlice + nth)};
}

std::optional<Cell> CellLayout::cellOf(const Dim3& position) const {
  const std::int64_t nth = signedOf(position.z) - m_firstSlice;
  if (position.x >= m_size.x || position.y >= m_size.y || nth < 0 || nth >= m_slices) return std::nullopt;
  const std::int64_t x = signedOf(position.x);
  if (m_wrapped) return Cell{x % m_width, x / m_width};
  const CellRect slice = nth == 0 ? CellRect{} : sliceRect(nth);
  return Cell{slice.x + x, slice.y + signedOf(position.y)};
}

std::optional<std::int64_t> CellLayout::elementAt(Cell cell) const {
  const auto place = flatPlaceAt(cell);
  return place ? std::optional(*place * m_channels) : std::nullopt;
}

std::optional<std::int64_t> CellLayout::flatPlaceAt(Cell cell) const {
  if (m_wrapped && sliceRect(0).contains(cell)) return cell.y * m_width + cell.x;
  if (const auto position = positionAt(cell)) return signedOf(m_size.linear(*position));
  const auto stray = std::ranges::lower_bound(m_strayRows, cell.y, {}, &StrayRow::y);
  if (stray == m_strayRows.end() || stray->y != cell.y) return std::nullopt;
  const std::int64_t column = cell.x - leftOfStrays(stray->row);
  if (column < 0 || column >= m_width) return std::nullopt;
  return stray->row * m_width + column;
}

std::optional<Cell> CellLayout::cellOfElement(std::int64_t element) const {
  if (m_channels > 1) element = floorDivide(element, m_channels);
  const std::int64_t row = floorDivide(element, m_width);
  const std::int64_t column = element - row * m_width;
  if (row >= 0 && row < dataRows()) {
    if (m_size.z == 1) return Cell{column, row};
    return cellOf(m_size.indexOf(static_cast<std::uint64_t>(element)));
  }
  const auto stray = std::ranges::lower_bound(m_strayRows, row, {}, &StrayRow::row);
  if (stray == m_strayRows.end() || stray->row != row) return std::nullopt;
  return Cell{leftOfStrays(row) + column, stray->y};
}

std::vector<CellRect> CellLayout::rectsOf(const Box& box) const {
  std::vector<CellRect> rects;
  if (box.size.volume() == 0) return rects;
  if (m_wrapped) {
    const std::int64_t end = signedOf(box.origin.x + box.size.x);
    for (std::int64_t at = signedOf(box.origin.x); at < end; at += rects.back().width * rects.back().height) {
      const std::int64_t width = std::min(end - at, m_width - at % m_width);
      rects.push_back({at % m_width, at / m_width, width, width == m_width ? (end - at) / m_width : 1});
    }
    return rects;
  }
  const std::int64_t last = std::min(signedOf(box.origin.z + box.size.z) - m_firstSlice, m_slices);
  for (std::int64_t nth = std::max<std::int64_t>(signedOf(box.origin.z) - m_firstSlice, 0); nth < last; ++nth) {
    const CellRect slice = sliceRect(nth);
    rects.push_back({slice.x + signedOf(box.origin.x), slice.y + signedOf(box.origin.y), signedOf(box.size.x),
                     signedOf(box.size.y)});
  }
  return rects;
}

std::vector<Outline> CellLayout::outlinesOf(const Box& box) const {
  std::vector<Outline> outlines;
  const CellRect* above = nullptr;
  const std::vector<CellRect> rects = rectsOf(box);
  for (const CellRect& rect : rects) {
    // The pieces of a wrapped stretch join where one stands on the other.
    if (!m_wrapped || above == nullptr || rect.right() <= above->x) outlines.emplace_back();
    Outline& outline = outlines.back();
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(outline.size() / 2),
                   {{rect.right(), rect.y}, {rect.right(), rect.bottom()}, {rect.x, rect.bottom()}, {rect.x, rect.y}});
    above = &rect;
  }
  return outlines;
}

std::vector<CellLayout::Tick> CellLayout::ticks(int axis, std::int64_t from, std::int64_t to, std::int64_t spacing,
                                                std::int64_t unit) const {
  std::vector<Tick> found;
  const auto add = [&](std::int64_t cell, std::int64_t index) {
    if (cell < from || cell >= to || (!found.empty() && cell - found.back().cell < spacing)) return;
    found.push_back({cell, axis == 1 && m_wrapped ? index * m_width : index});
  };
  const auto addStrays = [&](bool before) {
    if (axis != 1 || m_size.z != 1) return;
    for (auto row = std::ranges::lower_bound(m_strayRows, from, {}, &StrayRow::y); row != m_strayRows.end(); ++row) {
      if (row->y >= to || (before && row->y > -spacing)) break;
      if ((row->row < 0) == before) add(row->y, row->row);
    }
  };

  addStrays(true);
  if (axis == 0 && m_left > 0 && spacing <= m_left) add(-m_left, -m_left);
  const std::int64_t length = axis == 0 ? m_width + m_right : m_height;
  const std::int64_t pitch = length + m_gap;
  const std::int64_t slices = axis == 0 ? m_across : ceilDivide(m_slices, m_across);
  const std::int64_t step = tickStep(spacing, std::clamp<std::int64_t>(unit, 1, 4096));
  if (length > 0 && (slices == 1 || pitch >= spacing)) {
    for (std::int64_t nth = std::max<std::int64_t>(from / pitch, 0); nth < slices && nth * pitch < to; ++nth) {
      const std::int64_t start = nth * pitch;
      const std::int64_t end = std::min(nth + 1 < slices ? std::min(length, pitch - spacing + 1) : length, to - start);
      for (std::int64_t index = ceilDivide(std::max<std::int64_t>(from - start, 0), step) * step; index < end;
           index += step)
        add(start + index, index);
    }
  }
  addStrays(false);
  return found;
}

}  // namespace gridlens::scenes
