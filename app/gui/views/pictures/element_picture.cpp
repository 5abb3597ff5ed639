#include "app/gui/views/pictures/element_picture.hpp"

#include <QStringList>
#include <algorithm>
#include <cmath>
#include <cstring>

#include "app/gui/views/wording.hpp"
#include "core/base/lanes.hpp"

namespace gridlens::gui {
namespace {

constexpr std::int64_t kMaxOutlinedSlices = 1024;

Side sideToShow(const ElementMap& map, const ElementStyle& style) {
  if (style.colouring == Colouring::Reads) return Side::Read;
  if (style.colouring == Colouring::Writes) return Side::Write;
  return map.has(style.side) || !map.has(opposite(style.side)) ? style.side : opposite(style.side);
}

Mark markFor(FindingKind kind) {
  switch (kind) {
    case FindingKind::OutOfBounds: return Mark::OutOfBounds;
    case FindingKind::Race: return Mark::Race;
    case FindingKind::RedundantWrite: return Mark::RedundantWrite;
    case FindingKind::Unwritten: return Mark::Unwritten;
    case FindingKind::UninitializedRead: return Mark::UninitializedRead;
    case FindingKind::InputWritten: return Mark::InputWritten;
    case FindingKind::Misaligned: return Mark::Misaligned;
    case FindingKind::WrongResult: return Mark::WrongResult;
    default: return Mark::Faulting;
  }
}

template <class Visit>
void forEachElement(std::int64_t first, std::int64_t end, const std::stop_token& stop, Visit visit) {
  constexpr std::int64_t kBetweenChecks = 1 << 16;
  for (std::int64_t from = first; from < end; from += kBetweenChecks) {
    throwIfCancelled(stop);
    for (std::int64_t element = from; element < std::min(end, from + kBetweenChecks); ++element) visit(element);
  }
}

QString shortValue(const ElementType& type, const std::byte* value) {
  if (value == nullptr || type.scalar == Scalar::Other) return {};
  const QString exact = qs(valueText(type, value));
  return type.isFloating() && exact.size() > 6 ? QString::number(valueAt(type, value), 'g', 4) : exact;
}

}  // namespace

QString stateText(FindingKind kind) {
  switch (kind) {
    case FindingKind::OutOfBounds: return "out of bounds";
    case FindingKind::RedundantWrite: return "redundant write";
    case FindingKind::Unwritten: return "never written";
    case FindingKind::UninitializedRead: return "read before written";
    case FindingKind::InputWritten: return "input written";
    case FindingKind::WrongResult: return "wrong result";
    default: return toString(kind);
  }
}

Target targetOf(const ElementMap& map, std::int64_t element) {
  Target target = Target::ofElement(map.array().name, element);
  if (map.array().isShared()) target.block = map.sharedBlock();
  return target;
}

ElementPicture::ElementPicture(std::shared_ptr<const ElementMap> map, const Launch& launch, const ElementStyle& style,
                               const std::stop_token& stop)
    : m_map(std::move(map)),
      m_grid(launch.grid),
      m_block(launch.block),
      m_style(style),
      m_side(sideToShow(*m_map, style)),
      m_shades(static_cast<std::size_t>(m_map->size())) {
  layOut();
  if (isOfThread(style.colouring))
    shadeByThread(stop);
  else if (style.colouring == Colouring::Value)
    shadeByValue(stop);
  else
    shadeByCount(stop);
  markFindings(stop);
  explainPlainShades();
}

void ElementPicture::layOut() {
  const Array& array = m_map->array();
  const auto count = static_cast<std::uint64_t>(m_map->size());
  Dim3 size{count};
  if (m_style.rowLength == 0 && array.shape.size() > 1 && count > 0) {
    size.x = array.shape.back();
    size.y = array.shape[array.shape.size() - 2];
    size.z = count / size.x / size.y;
  }
  const auto threads = static_cast<std::uint64_t>(m_block.volume());
  layout = CellLayout(size, m_style.rowLength != 0 ? m_style.rowLength : CellLayout::suitableWrap(count, threads),
                      m_style.slice);
  std::vector<std::int64_t> strays;
  strays.reserve(m_map->strays().size());
  for (const auto& stray : m_map->strays()) strays.push_back(stray.first);
  layout.makeRoomFor(strays);
  if (layout.sliceCount() <= kMaxOutlinedSlices) edges = layout.outlinesOf({kOrigin, size});
  if (!layout.isWrapped()) tickUnit = {static_cast<std::int64_t>(m_block.x), static_cast<std::int64_t>(m_block.y)};

  key = title = qs(array.name);
  explainThreadCells(m_style.colouring, *this);
  subtitle = qs(array.type.spelling);
  if (array.language == Language::Asr)
    subtitle += qs(" :: " + array.declaration() + ", offsets from " + array.subscript(0));
  else
    for (const std::uint64_t length : array.shape) subtitle += QString("[%1]").arg(length);
  if (array.isShared()) subtitle += ", shared in block " + placeText(m_map->sharedBlock(), m_grid);
  if (m_style.colouring != Colouring::Value && m_map->has(m_side))
    subtitle += m_side == Side::Write ? ", writes" : ", reads";

  const auto before = static_cast<Count>(std::ranges::lower_bound(strays, 0) - strays.begin());
  const QString atLeast = m_map->straysAreComplete() ? "" : "at least ";
  QStringList alerts;
  if (before > 0) alerts << atLeast + countText(before) + " before the start";
  if (strays.size() > before) alerts << atLeast + countText(strays.size() - before) + " past the end";
  alert = alerts.join(", ");
}

std::uint64_t ElementPicture::numberFor(const Touch& touch) const {
  switch (m_style.colouring) {
    case Colouring::Block: return touch.thread.block;
    case Colouring::Thread: return touch.thread.thread;
    case Colouring::Warp: return touch.thread.thread / kWarpSize;
    case Colouring::Lane: return touch.thread.thread % kWarpSize;
    case Colouring::Reads:
    case Colouring::Writes: return touch.count;
    case Colouring::Pass: return touch.pass;
    default: return builtInOf(touch.thread, m_grid, m_block, builtInNumber(m_style.colouring));
  }
}

Shade ElementPicture::shadeWithoutTouch(std::int64_t element) const {
  return m_map->touch(opposite(m_side), element) ? shades::kOtherSide : shades::kUntouched;
}

void ElementPicture::shadeByThread(const std::stop_token& stop) {
  const ColourScale scale = ColourScale::ofThreads(m_style.colouring, m_grid, m_block);
  auto* shades = m_shades.as<Shade>();
  forEachElement(0, m_map->size(), stop, [&](std::int64_t element) {
    const auto touch = m_map->touch(m_side, element);
    shades[element] = touch ? scale.ofNumber(numberFor(*touch)) : shadeWithoutTouch(element);
  });
  if (!m_map->has(m_side)) return;
  legend.push_back(threadLegend(m_style.colouring, m_grid, m_block));
  if (m_style.colouring == Colouring::Block) legend.back().title = blockWord(m_map->array().language);
  if (const std::uint64_t block = m_map->sharedBlock();
      m_map->array().isShared() && m_style.colouring == Colouring::Block)
    legend.back().entries = {{placeText(block, m_grid), scale.ofNumber(block)}};
}

void ElementPicture::shadeByCount(const std::stop_token& stop) {
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  forEachElement(0, m_map->size(), stop, [&](std::int64_t element) {
    if (const auto touch = m_map->touch(m_side, element)) {
      lowest = std::min(lowest, numberFor(*touch));
      highest = std::max(highest, numberFor(*touch));
    }
  });
  const bool byPass = m_style.colouring == Colouring::Pass;
  const ColourScale scale = byPass ? ColourScale::categories(0, highest)
                                   : ColourScale::ramp(static_cast<double>(lowest), static_cast<double>(highest));
  auto* shades = m_shades.as<Shade>();
  forEachElement(0, m_map->size(), stop, [&](std::int64_t element) {
    const auto touch = m_map->touch(m_side, element);
    shades[element] = touch ? scale.ofNumber(numberFor(*touch)) : shadeWithoutTouch(element);
  });
  if (lowest <= highest)
    legend.push_back(scale.legend(byPass ? "loop pass" : nameOf(m_style.colouring) + " of " + title));
}

void ElementPicture::shadeByValue(const std::stop_token& stop) {
  const ElementType& type = m_map->array().type;
  const auto valueOf = [&](std::int64_t element) {
    return type.scalar == Scalar::Other ? nullptr : m_map->value(element);
  };
  const std::byte* lowest = nullptr;
  const std::byte* highest = nullptr;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  forEachElement(0, m_map->size(), stop, [&](std::int64_t element) {
    const std::byte* value = valueOf(element);
    const double amount = value != nullptr ? valueAt(type, value) : NAN;
    if (!std::isfinite(amount)) return;
    if (amount < low) std::tie(low, lowest) = std::pair(amount, value);
    if (amount > high) std::tie(high, highest) = std::pair(amount, value);
  });
  const ColourScale scale = ColourScale::ramp(low, high);
  auto* shades = m_shades.as<Shade>();
  forEachElement(0, m_map->size(), stop, [&](std::int64_t element) {
    if (const std::byte* value = valueOf(element)) {
      const double amount = valueAt(type, value);
      shades[element] = std::isfinite(amount) ? scale.ofAmount(amount) : shades::kOtherSide;
    } else {
      shades[element] = shades::kUntouched;
    }
  });
  if (lowest == nullptr) return;
  const QString heading = "final value of " + title;
  if (low == high)
    legend.push_back({heading, {{shortValue(type, lowest), scale.ofAmount(low)}}});
  else
    legend.push_back({heading, {}, shortValue(type, lowest), shortValue(type, highest)});
}

void ElementPicture::markFindings(const std::stop_token& stop) {
  marks = CellMask(layout.bounds());
  std::map<FindingKind, Count> counts;
  const auto mark = [&](std::int64_t element, FindingKind kind) {
    ++counts[kind];
    if (const auto cell = layout.cellOfElement(element)) marks.set(*cell, markFor(kind));
  };
  std::int64_t first = m_map->size();
  std::int64_t last = -1;
  for (const Finding& finding : m_map->findings()) {
    first = std::min(first, finding.elements->lowest);
    last = std::max(last, finding.elements->highest);
  }
  forEachElement(std::max<std::int64_t>(first, 0), std::min(last + 1, m_map->size()), stop, [&](std::int64_t element) {
    if (const auto kind = m_map->findingAt(element)) mark(element, *kind);
  });
  for (const auto& stray : m_map->strays()) mark(stray.first, FindingKind::OutOfBounds);

  LegendSection section;
  QStringList alerts(alert.isEmpty() ? 0 : 1, alert);
  for (const auto& [kind, count] : counts) {
    const Shade under = kind == FindingKind::OutOfBounds ? shades::kStray
                        : kind == FindingKind::Unwritten ? shades::kUntouched
                                                         : shades::kPlain;
    section.entries.push_back({stateText(kind), under, markFor(kind)});
    const bool isError = std::ranges::any_of(m_map->findings(), [wanted = kind](const Finding& finding) {
      return finding.kind == wanted && finding.severity == Severity::Error;
    });
    if (isError) alerts << countText(count) + ' ' + (kind == FindingKind::Race ? "in a race" : stateText(kind));
  }
  alert = alerts.join(", ");
  legend.push_back(section);
}

void ElementPicture::explainPlainShades() {
  const auto uses = [&](Shade shade) {
    return m_map->size() > 0 && std::memchr(m_shades.data(), shade, m_shades.size());
  };
  std::vector<LegendEntry>& entries = legend.back().entries;
  const bool byValue = m_style.colouring == Colouring::Value;
  if (uses(shades::kOtherSide))
    entries.push_back({byValue                 ? "not finite"
                       : m_side == Side::Write ? "only read"
                                               : "only written",
                       shades::kOtherSide});
  const bool saidAlready = std::ranges::count(entries, Mark::Unwritten, &LegendEntry::mark) > 0;
  if (uses(shades::kUntouched) && !saidAlready)
    entries.push_back({byValue ? "no value" : "not touched", shades::kUntouched});
}

bool ElementPicture::holds(const Target& target) const {
  const Array& array = m_map->array();
  return target.element && target.element->buffer == array.name &&
         (!array.isShared() || target.block.value_or(m_map->sharedBlock()) == m_map->sharedBlock());
}

std::optional<ThreadId> ElementPicture::ownerOf(std::int64_t element) const {
  const auto touch = m_map->anyTouch(m_side, element);
  return touch ? std::optional(touch->thread) : std::nullopt;
}

CellMask ElementPicture::maskOf(const Footprint& footprint) const {
  CellMask mask(layout.bounds());
  footprint.forEach([&](std::int64_t element) {
    if (const auto cell = layout.cellOfElement(element)) mask.set(*cell, Mark::Lit);
  });
  return mask;
}

Shade ElementPicture::shadeOf(std::int64_t element, std::uint32_t turns) const {
  const bool inside = m_map->contains(element);
  if (inside && turns == kAllTurns) return m_shades.as<Shade>()[element];
  const auto touch = m_map->anyTouch(m_side, element);
  const bool revealed = touch && touch->turn < turns;
  if (inside) return revealed ? m_shades.as<Shade>()[element] : shades::kNotYet;
  return revealed ? shades::kStray : shades::kNothing;
}

void ElementPicture::shadeRow(std::int64_t y, std::span<const std::int64_t> xs, std::uint32_t turns,
                              Shade* shades) const {
  const auto first = layout.hasPlainRows() && !xs.empty() && xs.front() >= 0 && xs.back() < layout.rowLength()
                         ? layout.elementAt({0, y})
                         : std::nullopt;
  if (!first) {
    for (const std::int64_t x : xs) {
      const auto element = layout.elementAt({x, y});
      *shades++ = element ? shadeOf(*element, turns) : shades::kNothing;
    }
    return;
  }
  const std::int64_t start = *first;
  if (turns == kAllTurns && m_map->contains(start) && m_map->contains(start + xs.back())) {
    const Shade* row = m_shades.as<Shade>() + start;
    for (const std::int64_t x : xs) *shades++ = row[x];
  } else {
    for (const std::int64_t x : xs) *shades++ = shadeOf(start + x, turns);
  }
}

std::optional<std::int64_t> ElementPicture::elementAt(Cell cell) const {
  const auto element = layout.elementAt(cell);
  return element && (m_map->contains(*element) || m_map->strays().contains(*element)) ? element : std::nullopt;
}

CellText ElementPicture::textAt(Cell cell) const {
  const auto element = elementAt(cell);
  if (!element) return {};
  const Array& array = m_map->array();
  CellText text{{},
                array.language == Language::Asr ? qs(array.subscript(*element).substr(array.name.size()))
                                                : QString("[%1]").arg(*element)};
  if (m_style.colouring == Colouring::Value) {
    text.main = shortValue(m_map->array().type, m_map->value(*element));
  } else if (const auto touch = m_map->touch(m_side, *element)) {
    const std::uint64_t number = m_style.colouring == Colouring::Block ? touch->thread.thread : numberFor(*touch);
    text.main = threadCellText(m_style.colouring, number, m_block);
  }
  return text;
}

QString ElementPicture::describe(Cell cell) const {
  const auto element = elementAt(cell);
  if (!element) return {};
  const Array& array = m_map->array();
  QStringList lines{qs(array.subscript(*element))};
  if (const std::byte* value = m_map->value(*element); value != nullptr && array.type.scalar != Scalar::Other)
    lines.front() += " = " + qs(valueText(array.type, value));
  if (const auto kind = m_map->findingAt(*element)) lines.front() += ": " + stateText(*kind);
  for (const Side side : {Side::Write, Side::Read}) {
    const auto touch = m_map->touch(side, *element);
    if (!touch) continue;
    const QString times = touch->count > 1 ? QString(" %1 times, first").arg(countText(touch->count)) : QString();
    lines << (side == Side::Write ? "written" : "read") + times + " by " +
                 threadText(touch->thread, m_grid, m_block, m_map->array().language);
  }
  if (lines.size() == 1) lines << "not touched in this launch";
  return lines.join('\n');
}

Target ElementPicture::targetAt(Cell cell) const {
  const auto element = elementAt(cell);
  return element ? targetOf(*m_map, *element) : Target{};
}

std::vector<Outline> ElementPicture::locate(const Target& target) const {
  if (!holds(target)) return {};
  return outlineOf(layout.cellOfElement(target.element->index));
}

std::uint64_t ElementPicture::blockAt(Cell cell) const {
  const auto element = layout.elementAt(cell);
  const auto touch = element && m_map->contains(*element) ? m_map->touch(m_side, *element) : std::nullopt;
  return touch ? touch->thread.block : kNoBlock;
}

QString ElementPicture::blockLabel(std::uint64_t block) const {
  return m_style.colouring == Colouring::Block ? blockWord(m_map->array().language) + ' ' + placeText(block, m_grid)
                                               : QString();
}

}  // namespace gridlens::gui
