#include "app/gui/views/pictures/tiling_picture.hpp"

#include <algorithm>

#include "app/gui/views/wording.hpp"
#include "core/platform/parallel.hpp"

namespace gridlens::gui {
namespace {

constexpr double kSmallLaunch = 300'000;  // Threads that are run whatever is in view.
constexpr double kMaxThreadsInView = 4'500'000;
constexpr std::uint64_t kThreadsAtOnce = 1 << 15;  // Few enough that a small launch still has work for two cores.
constexpr std::int64_t kMaxSeparateRows = 400;

std::uint64_t blockOf(const Tiling& tiling, const Dim3& position) {
  const Dim3& block = tiling.block;
  return tiling.grid.linear({position.x / block.x, position.y / block.y, position.z / block.z});
}

/// What lies in `a` and not in `b`, both from the origin.
std::vector<Box> difference(const Dim3& a, const Dim3& b) {
  std::vector<Box> boxes;
  Dim3 rest = a;
  for (int axis = 2; axis >= 0; --axis) {
    if (a[axis] <= b[axis]) continue;
    Box box{kOrigin, rest};
    box.origin[axis] = b[axis];
    box.size[axis] = a[axis] - b[axis];
    boxes.push_back(box);
    rest[axis] = b[axis];
  }
  return boxes;
}

}  // namespace

Dim3 spanOf(const Tiling& tiling) {
  const Dim3 reach = tiling.reach();
  const Dim3& extent = tiling.extent;
  return {std::max(reach.x, extent.x), std::max(reach.y, extent.y), std::max(reach.z, extent.z)};
}

bool isDrawable(const Tiling& tiling) {
  constexpr Count kLimit = Count{1} << 48;
  for (int axis = 0; axis < 3; ++axis)
    if (Count{tiling.grid[axis]} * tiling.block[axis] > kLimit || tiling.extent[axis] > kLimit) return false;
  return true;
}

bool fitsAllSlices(const Tiling& tiling) {
  const Dim3 span = spanOf(tiling);
  return span.z <= 128 && static_cast<double>(span.volume()) <= kSmallLaunch;
}

QStringList tilingArithmetic(const Tiling& tiling) {
  QStringList lines;
  for (const std::string& axis : describeAxes(tiling)) lines << qs(axis);
  QString total =
      QString("%1 for %2: ").arg(counted(tiling.threads(), "thread"), counted(tiling.extent.volume(), "element"));
  total +=
      tiling.outside() == 0
          ? QString("none outside")
          : QString("%1 outside (%2)").arg(countText(tiling.outside()), shareText(tiling.outside(), tiling.threads()));
  if (tiling.uncovered() > 0)
    total += QString(", %1 uncovered unless the kernel loops.").arg(counted(tiling.uncovered(), "element"));
  else if (tiling.uncoveredIfRoundedDown() > 0)
    total += QString(". Rounding down would leave %1 uncovered.").arg(countText(tiling.uncoveredIfRoundedDown()));
  else
    total += '.';
  return lines << total;
}

ThreadId threadAt(const Tiling& tiling, const Dim3& position) {
  const Dim3& block = tiling.block;
  return {blockOf(tiling, position),
          static_cast<std::uint32_t>(block.linear({position.x % block.x, position.y % block.y, position.z % block.z}))};
}

Dim3 positionOf(const Tiling& tiling, ThreadId thread) {
  const Dim3 blockIndex = tiling.grid.indexOf(thread.block);
  Dim3 position = tiling.block.indexOf(thread.thread);
  for (int axis = 0; axis < 3; ++axis) position[axis] += blockIndex[axis] * tiling.block[axis];
  return position;
}

TilingPicture::TilingPicture(const Tiling& tiling, const TilingStyle& style, std::optional<CellRect> inView,
                             const RunOptions& options, const std::stop_token& stop)
    : m_tiling(tiling), m_reach(tiling.reach()), m_colouring(style.colouring) {
  const Dim3 span = spanOf(tiling);
  const auto slice = fitsAllSlices(tiling) ? style.slice : style.slice.value_or(0);
  layout = CellLayout(
      span, CellLayout::suitableWrap(span.x <= 2 * tiling.extent.x ? tiling.extent.x : span.x, tiling.block.x), slice);
  key = "tiling";
  explainThreadCells(m_colouring, *this);
  title = "extent " + qs(sizeText(tiling.extent));
  subtitle = QString("block %1, grid %2").arg(qs(sizeText(tiling.block)), qs(sizeText(tiling.grid)));
  if (!layout.isWrapped()) {
    tickUnit = {static_cast<std::int64_t>(tiling.block.x), static_cast<std::int64_t>(tiling.block.y)};
    blocksAreRegular = layout.sliceCount() == 1 && tiling.threads() > 0;
  }

  if (const auto refusal = checkLaunch(*options.device, tiling.grid, tiling.block)) {
    m_canRun = false;
    alert = "the device refuses this launch";
  } else {
    m_window = windowFor(inView.value_or(layout.bounds()));
    runKernel(options, stop);
  }
  if (!m_window.empty())
    legend.push_back(threadLegend(m_colouring, tiling.grid, tiling.block));
  else if (tiling.threads() > 0)
    legend.push_back({{}, {{"threads", shades::kPlain}}, {}, {}, m_canRun ? "zoom in for colours" : ""});
  markEdges();
}

CellRect TilingPicture::windowFor(const CellRect& inView) const {
  const CellRect bounds = layout.bounds();
  // A slice of a block cannot run without the rest of the block.
  const auto depth = static_cast<double>(layout.sliceCount() > 1 ? 1 : m_tiling.block.z);
  if (layout.sliceCount() > 1 || bounds.area() * depth <= kSmallLaunch) return bounds;
  for (const std::int64_t margin : {std::max(inView.width, inView.height) / 3, std::int64_t{0}}) {
    CellRect window{inView.x - margin, inView.y - margin, inView.width + 2 * margin, inView.height + 2 * margin};
    if (layout.isWrapped() && (window.height > kMaxSeparateRows || bounds.width <= 4 * window.width))
      window = {0, window.y, bounds.width, window.height};
    window = window.intersected(bounds);
    if (!window.empty() && window.area() * depth <= (margin > 0 ? kMaxThreadsInView / 4 : kMaxThreadsInView))
      return window;
  }
  return {};
}

bool TilingPicture::wouldImproveFor(const CellRect& inView) const {
  const CellRect wanted = inView.intersected(layout.bounds());
  if (!m_canRun || wanted.empty() || m_window.intersected(wanted) == wanted) return false;
  // Far out, a plain picture is better than one with a patch of colour.
  return !m_window.empty() || !windowFor(wanted).empty();
}

std::vector<Box> TilingPicture::boxesOfWindow() const {
  if (m_window.empty()) return {};
  if (layout.sliceCount() > 1) return {{kOrigin, m_reach}};
  const auto left = static_cast<std::uint64_t>(m_window.x);
  const auto width = static_cast<std::uint64_t>(m_window.width);
  const auto rowLength = static_cast<std::uint64_t>(layout.rowLength());
  const auto bottom = static_cast<std::uint64_t>(m_window.bottom());
  const std::uint64_t blockRows = layout.isWrapped() ? 1 : m_tiling.block.y;
  const std::uint64_t rows = layout.isWrapped() && width < rowLength
                                 ? 1
                                 : std::max<std::uint64_t>(kThreadsAtOnce / width / blockRows, 1) * blockRows;
  std::vector<Box> boxes;
  for (auto y = static_cast<std::uint64_t>(m_window.y); y < bottom; y += rows) {
    const std::uint64_t height = std::min(rows, bottom - y);
    const Box box = layout.isWrapped()
                        ? Box{{y * rowLength + left, 0, 0}, {width * height}}
                        : Box{{left, y, static_cast<std::uint64_t>(layout.firstSlice())}, {width, height}};
    if (isWithin(box.origin, m_reach)) boxes.push_back(box);
  }
  return boxes;
}

void TilingPicture::runKernel(const RunOptions& options, const std::stop_token& stop) {
  m_shades.assign(static_cast<std::size_t>(m_window.area()), shades::kNothing);
  m_numbers.resize(m_shades.size());
  const std::vector<Box> boxes = boxesOfWindow();
  forEachInParallel(boxes.size(), coresFor(options.jobs),
                    [&](std::size_t each) { take(mapThreads(m_tiling, boxes[each], options, stop)); });
}

void TilingPicture::take(const ThreadMap& map) {
  const ColourScale scale = ColourScale::ofThreads(m_colouring, m_tiling.grid, m_tiling.block);
  const Colouring numbering = m_colouring == Colouring::Block ? Colouring::Thread : m_colouring;
  const Box& window = map.window;
  // A row of the box lies in one piece in the window, since a wrapped box is whole rows or part of one.
  for (std::size_t first = 0; first < map.cells.size(); first += window.size.x) {
    const Dim3 row = window.size.indexOf(first);
    std::size_t place =
        placeInWindow(*layout.cellOf({window.origin.x, window.origin.y + row.y, window.origin.z + row.z}));
    for (const BuiltIns& thread : std::span(map.cells).subspan(first, window.size.x)) {
      m_shades[place] = scale.ofNumber(numberOf(m_colouring, thread));
      m_numbers[place++] = static_cast<std::uint32_t>(numberOf(numbering, thread));
    }
  }
}

void TilingPicture::markEdges() {
  edges = layout.outlinesOf({kOrigin, m_tiling.extent});
  const auto mark = [&](const Dim3& size, const Dim3& without, Mark kind) {
    for (const Box& box : difference(size, without.volume() == 0 ? Dim3{0, size.y, size.z} : without))
      for (const CellRect& rect : layout.rectsOf(box)) regions.push_back({rect, kind});
  };
  mark(m_reach, m_tiling.extent, Mark::Overhang);
  mark(m_tiling.extent, m_reach, Mark::Uncovered);
  LegendSection section;
  if (m_tiling.outside() > 0) section.entries.push_back({"past the data's edge", shades::kPlain, Mark::Overhang});
  if (m_tiling.uncovered() > 0) section.entries.push_back({"no thread here", shades::kUntouched, Mark::Uncovered});
  legend.push_back(section);
}

void TilingPicture::shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t /*turns*/,
                             Shade* shades) const {
  // Squares smaller than a few samples would only flicker.
  const bool chequered = !layout.isWrapped() && xs.size() > 1 && 3 * (xs[1] - xs[0]) <= tickUnit.x;
  for (const std::int64_t x : xs) {
    Shade shade = m_window.contains({x, y}) ? m_shades[placeInWindow({x, y})] : shades::kNothing;
    if (const auto position = shade == shades::kNothing ? layout.positionAt({x, y}) : std::nullopt) {
      if (isWithin(*position, m_reach)) {
        const bool odd = chequered && (position->x / m_tiling.block.x + position->y / m_tiling.block.y) % 2 != 0;
        shade = odd ? shades::kPlainAlternate : shades::kPlain;
      } else if (isWithin(*position, m_tiling.extent)) {
        shade = shades::kUntouched;
      }
    }
    *shades++ = shade;
  }
}

std::optional<Dim3> TilingPicture::threadPositionAt(Cell cell) const {
  const auto position = layout.positionAt(cell);
  return position && isWithin(*position, m_reach) ? position : std::nullopt;
}

CellText TilingPicture::textAt(Cell cell) const {
  const auto position = threadPositionAt(cell);
  if (!position || !m_window.contains(cell)) return {};
  const QString corner =
      layout.isWrapped() ? QString("x=%1").arg(position->x) : QString("%1,%2").arg(position->x).arg(position->y);
  return {threadCellText(m_colouring, m_numbers[placeInWindow(cell)], m_tiling.block), corner};
}

QString TilingPicture::describe(Cell cell) const {
  const auto position = layout.positionAt(cell);
  if (!position) return {};
  const QString place = "position " + qs(indexText(*position, layout.size()));
  const bool inData = isWithin(*position, m_tiling.extent);
  if (!isWithin(*position, m_reach)) return inData ? place + ": no thread stands here" : QString();
  return place + (inData ? "" : ": past the data's edge") + '\n' +
         threadText(threadAt(m_tiling, *position), m_tiling.grid, m_tiling.block);
}

Target TilingPicture::targetAt(Cell cell) const {
  const auto position = threadPositionAt(cell);
  return position ? Target::ofThread(threadAt(m_tiling, *position)) : Target{};
}

std::vector<Outline> TilingPicture::locate(const Target& target) const {
  if (!target.block || *target.block >= m_tiling.grid.volume() || target.thread.value_or(0) >= m_tiling.block.volume())
    return {};
  const Dim3 position = positionOf(m_tiling, {*target.block, target.thread.value_or(0)});
  return target.thread ? outlineOf(layout.cellOf(position)) : layout.outlinesOf({position, m_tiling.block});
}

std::uint64_t TilingPicture::blockAt(Cell cell) const {
  const auto position = threadPositionAt(cell);
  return position ? blockOf(m_tiling, *position) : kNoBlock;
}

QString TilingPicture::blockLabel(std::uint64_t block) const {
  return m_colouring == Colouring::Block ? "block " + placeText(block, m_tiling.grid) : QString();
}

}  // namespace gridlens::gui
