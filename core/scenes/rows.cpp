#include "core/scenes/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/queries/block_cover.hpp"
#include "core/queries/element_map.hpp"
#include "core/queries/thread_map.hpp"
#include "core/scenes/pictures.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {
namespace {

using Kind = Column::Kind;

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

class ElementRows final : public Rows {
 public:
  ElementRows(std::shared_ptr<const ElementMap> map, const Launch& launch)
      : Rows({{"element", Kind::Name, "Sorts and filters by its flat index"},
              {"value", Kind::Value, "At the end of the run"},
              {"state", Kind::State, "What happened to the element in this launch"},
              {"writes", Kind::Whole, "Writes and atomics in this launch"},
              {"reads", Kind::Whole, "Reads in this launch"}},
             "the first thread to write the element, else the first to read it"),
        m_map(std::move(map)),
        m_grid(launch.grid),
        m_block(launch.block),
        m_strays(m_map->strayElements()),
        m_before(std::ranges::lower_bound(m_strays, 0) - m_strays.begin()) {
    if (m_map->size() + std::ssize(m_strays) > std::numeric_limits<std::uint32_t>::max())
      throw Error("this array has too many elements for a table");
  }

  std::uint32_t count() const override { return static_cast<std::uint32_t>(m_map->size() + std::ssize(m_strays)); }

  double number(std::uint32_t row, std::size_t column) const override {
    const std::int64_t element = elementAt(row);
    switch (column) {
      case kElement: return static_cast<double>(element);
      case kValue:
        return m_map->finalValue(element) ? valueAt(m_map->array().type, m_map->finalValue(element)) : kNoNumber;
      case kState: return stateOf(element);
      case kWrites:
      case kReads: {
        const auto touch = m_map->touch(column == kWrites ? Side::Write : Side::Read, element);
        return touch ? touch->count : 0;
      }
      default: {
        const auto owner = ownerOf(element);
        return owner ? builtInOf(*owner, m_grid, m_block, column - kFirstBuiltIn) : kNoNumber;
      }
    }
  }

  std::string text(std::uint32_t row, std::size_t column) const override {
    const std::int64_t element = elementAt(row);
    if (column == kElement) return m_map->array().subscript(element);
    if (column == kValue)
      return m_map->finalValue(element) ? valueText(m_map->array().type, m_map->finalValue(element)) : "";
    if (column != kState) return Rows::text(row, column);
    const int state = stateOf(element);
    return state < kFindingKinds ? stateText(static_cast<FindingKind>(state)) : kPlainStates.at(state - kFindingKinds);
  }

  bool isFaulty(std::uint32_t row) const override {
    return m_map->findingAt(elementAt(row)).value_or(FindingKind::RedundantWrite) != FindingKind::RedundantWrite;
  }

  Target targetAt(std::uint32_t row) const override { return targetOf(*m_map, elementAt(row)); }

  std::optional<std::uint32_t> rowOf(const Target& target) const override {
    if (target.element && target.element->buffer == m_map->array().name) return rowOfElement(target.element->index);
    if (!target.block || (target.element && !target.thread)) return std::nullopt;
    for (std::uint32_t row = 0; row < count(); ++row) {
      const auto owner = ownerOf(elementAt(row));
      if (owner && owner->block == target.block && target.thread.value_or(owner->thread) == owner->thread) return row;
    }
    return std::nullopt;
  }

 private:
  enum : std::size_t { kElement, kValue, kState, kWrites, kReads, kFirstBuiltIn };
  static constexpr std::array kPlainStates{"written", "read", "not touched"};

  std::int64_t elementAt(std::int64_t row) const {
    if (row < m_before) return m_strays[row];
    return row - m_before < m_map->size() ? row - m_before : m_strays[row - m_map->size()];
  }

  std::optional<std::uint32_t> rowOfElement(std::int64_t element) const {
    if (m_map->contains(element)) return element + m_before;
    const auto stray = std::ranges::lower_bound(m_strays, element);
    if (stray == m_strays.end() || *stray != element) return std::nullopt;
    return (stray - m_strays.begin()) + (element < 0 ? 0 : m_map->size());
  }

  std::optional<ThreadId> ownerOf(std::int64_t element) const {
    const auto touch = m_map->anyTouch(Side::Write, element);
    return touch ? std::optional(touch->thread) : std::nullopt;
  }

  /// Findings come first, so that sorting by state brings them to the top.
  int stateOf(std::int64_t element) const {
    if (const auto kind = m_map->findingAt(element)) return static_cast<int>(*kind);
    return kFindingKinds + (m_map->touch(Side::Write, element) ? 0 : m_map->touch(Side::Read, element) ? 1 : 2);
  }

  std::shared_ptr<const ElementMap> m_map;
  Dim3 m_grid;
  Dim3 m_block;
  std::vector<std::int64_t> m_strays;
  std::int64_t m_before;  // How many of them lie before the start.
};

class PositionRows final : public Rows {
 public:
  PositionRows(const BlockCover& cover, const Box& box, const RunOptions& options, const std::stop_token& stop)
      : Rows(columnsFor(cover), cover.hasOwnTiles()
                                    ? "the thread that reached this element"
                                    : "the thread at this position, as the diagnostic kernel reported it"),
        m_cover(cover),
        m_tiling(cover.tiles),
        m_reach(m_tiling.reach()),
        m_box(box) {
    if (const auto refusal = checkLaunch(*options.device, cover.grid, cover.block)) throw Error(refusal->reason);
    if (!cover.hasOwnTiles() && isWithin(box.origin, m_reach)) m_map = mapThreads(m_tiling, box, options, stop);
    const auto places = static_cast<std::uint32_t>(box.size.volume());
    for (std::uint32_t place = 0; place < places; ++place) {
      const Dim3 position = positionIn(place);
      if (isWithin(position, m_reach) || isWithin(position, m_tiling.extent)) m_places.push_back(place);
    }
  }

  std::uint32_t count() const override { return static_cast<std::uint32_t>(m_places.size()); }

  double number(std::uint32_t row, std::size_t column) const override {
    const Dim3 position = positionIn(m_places[row]);
    if (column < kState) return static_cast<double>(position[static_cast<int>(column)]);
    if (!isWithin(position, m_reach)) return column == kState ? kUncovered : kNoNumber;
    if (column == kState) return isWithin(position, m_tiling.extent) ? kInside : kOutside;
    if (m_cover.hasOwnTiles()) {
      constexpr std::size_t kAxes = 3;  // threadIdx comes first.
      const auto owner = ownerAt(m_cover, position);
      if (!owner && column < kFirstBuiltIn + kAxes) return kNoNumber;
      return builtInOf(owner.value_or(ThreadId{m_cover.blockAt(position), 0}), m_cover.grid, m_cover.block,
                       column - kFirstBuiltIn);
    }
    return m_map.cells[m_map.window.size.linear(offsetOf(position))][column - kFirstBuiltIn];
  }

  std::string text(std::uint32_t row, std::size_t column) const override {
    return column == kState ? kStates.at(static_cast<std::size_t>(number(row, column))) : Rows::text(row, column);
  }

  bool isFaulty(std::uint32_t row) const override { return number(row, kState) != kInside; }

  Target targetAt(std::uint32_t row) const override {
    const Dim3 position = positionIn(m_places[row]);
    if (!isWithin(position, m_reach)) return {};
    if (!m_cover.hasOwnTiles()) return Target::ofThread({m_tiling.blockAt(position), m_tiling.threadAt(position)});
    const auto owner = ownerAt(m_cover, position);
    return owner ? Target::ofThread(*owner) : Target::ofBlock(m_cover.blockAt(position));
  }

  std::optional<std::uint32_t> rowOf(const Target& target) const override {
    const auto position = positionOf(m_cover, target);
    if (!position) return std::nullopt;
    const Dim3 offset = offsetOf(*position);
    if (!isWithin(offset, m_box.size)) return std::nullopt;
    const auto found = std::ranges::lower_bound(m_places, m_box.size.linear(offset));
    if (found == m_places.end() || *found != m_box.size.linear(offset)) return std::nullopt;
    return found - m_places.begin();
  }

 private:
  static constexpr std::size_t kState = 3;
  static constexpr std::size_t kFirstBuiltIn = 4;
  static constexpr double kUncovered = 0;
  static constexpr double kOutside = 1;
  static constexpr double kInside = 2;
  static constexpr std::array kStates{"uncovered", "outside", "inside"};

  static std::vector<Column> columnsFor(const BlockCover& cover) {
    std::vector<Column> columns;
    for (const std::string axis : {"x", "y", "z"})
      columns.push_back({axis, Kind::Whole,
                         cover.hasOwnTiles() ? "The place among the tiles of " + cover.array
                                             : fmt::format("blockIdx.{0} * blockDim.{0} + threadIdx.{0}", axis)});
    columns.push_back({"state", Kind::State, "Whether a block and an element meet here"});
    return columns;
  }

  Dim3 positionIn(std::uint32_t place) const {
    const Dim3 offset = m_box.size.indexOf(place);
    return {m_box.origin.x + offset.x, m_box.origin.y + offset.y, m_box.origin.z + offset.z};
  }

  /// A position before the box wraps round to one far past it.
  Dim3 offsetOf(const Dim3& position) const {
    return {position.x - m_box.origin.x, position.y - m_box.origin.y, position.z - m_box.origin.z};
  }

  BlockCover m_cover;
  Tiling m_tiling;
  Dim3 m_reach;
  Box m_box;
  ThreadMap m_map;
  std::vector<std::uint32_t> m_places;  // Within m_box.
};

}  // namespace

Rows::Rows(std::vector<Column> columns, const std::string& whose) : m_columns(std::move(columns)) {
  for (const char* name : kBuiltInNames) m_columns.push_back({name, Kind::Whole, "Of " + whose});
}

std::string Rows::text(std::uint32_t row, std::size_t column) const {
  const double whole = number(row, column);
  return std::isnan(whole) ? "" : std::to_string(static_cast<std::int64_t>(whole));
}

bool Rows::isNumber(std::uint32_t row, std::size_t column) const {
  return !m_columns[column].isText() && std::isfinite(number(row, column));
}

SharedRows elementRows(std::shared_ptr<const ElementMap> map, const Launch& launch) {
  return std::make_shared<ElementRows>(std::move(map), launch);
}

SharedRows positionRows(const BlockCover& cover, const Box& box, const RunOptions& options,
                        const std::stop_token& stop) {
  return std::make_shared<PositionRows>(cover, box, options, stop);
}

LaunchParts::LaunchParts(const Tiling& tiling) : m_span(tiling.span()) {
  std::uint64_t room = kPositions;
  for (int axis = 0; axis < 3; ++axis) {
    m_size[axis] = std::clamp<std::uint64_t>(m_span[axis], 1, room);
    room /= m_size[axis];
  }
  m_parts = ceilingGrid(m_span, m_size);
  for (int axis = 0; axis < 3; ++axis) m_parts[axis] = std::max<std::uint64_t>(m_parts[axis], 1);
}

std::uint64_t LaunchParts::count() const {
  return static_cast<std::uint64_t>(std::min<Count>(m_parts.volume(), std::numeric_limits<std::uint64_t>::max()));
}

Box LaunchParts::box(std::uint64_t part) const {
  Box box{m_parts.indexOf(part)};
  for (int axis = 0; axis < 3; ++axis) {
    box.origin[axis] *= m_size[axis];
    box.size[axis] = std::min(m_size[axis], m_span[axis] - box.origin[axis]);
  }
  return box;
}

std::uint64_t LaunchParts::partOf(const Dim3& position) const {
  return m_parts.linear({position.x / m_size.x, position.y / m_size.y, position.z / m_size.z});
}

}  // namespace gridlens::scenes
