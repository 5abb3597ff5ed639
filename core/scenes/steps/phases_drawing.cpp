// The part of SteppedBlock that draws its Phases.
#include <fmt/core.h>

#include <algorithm>

#include "core/scenes/steps/stepped_block.hpp"

namespace gridlens::scenes {
namespace {

constexpr double kPhaseLabelSize = 0.85;
constexpr double kNarrowestCell = 0.5;  // Below it, a cell that only carries its value gets no box of its own.

std::string phaseLabelOf(const Phases::Row& row) {
  return row.firstPhase == row.lastPhase ? fmt::format("phase {}", row.lastPhase)
                                         : fmt::format("phases {}-{}", row.firstPhase, row.lastPhase);
}

/// Where each cell stands. Each row starts with the name of its first array, and has those of the others between.
struct PhaseLayout {
  PhaseLayout(const Trace& trace, const Phases& phases, const std::vector<std::size_t>& digits, Room room) {
    std::size_t mostDigits = 0;
    for (const Phases::Row& row : phases.rows) {
      labels = std::max(labels, kPhaseLabelSize * 0.9 * widthOfDigits(phaseLabelOf(row).size()));
      for (const Phases::Cell& each : row.cells) {
        mostDigits = std::max(mostDigits, digits[each.memory]);
        const std::size_t letters = std::min<std::size_t>(trace.memories[each.memory].array.name.size(), 9);
        names = std::max(names, widthOfDigits(letters) + 0.6);
      }
    }
    across = 1.6 * (widthOfDigits(mostDigits) + 1);
    for (const Phases::Row& row : phases.rows) across = std::min(across, shareOf(row, room.width));
    widenShortArrays(phases, digits, room.width);
    const auto rows = static_cast<double>(phases.rows.size());
    const double share = std::clamp(room.height / std::max(rows - 0.5, 1.0), 2.1, 5.5);
    size = std::min({std::max(across / widthOfDigits(mostDigits), 0.8), share / 2 / Drawing::kLine, 1.5});
    tall = size * Drawing::kLine;
    pitch = std::clamp((room.height - tall) / std::max(rows - 1, 1.0), tall + 1.1, tall + 5);
    for (const Phases::Row& row : phases.rows) {
      double x = labels;
      std::vector<Drawing::Rect>& own = rects.emplace_back();
      for (std::size_t at = 0; at < row.cells.size(); ++at) {
        x += startsArray(row, at) ? names : 0;
        own.push_back({x, pitch * static_cast<double>(rects.size() - 1), widths[row.cells[at].memory], tall});
        x += own.back().width;
      }
      width = std::max(width, x);
    }
  }

  /// The widest that the row's cells can be.
  double shareOf(const Phases::Row& row, double room) const {
    double spare = room - labels;
    for (std::size_t at = 0; at < row.cells.size(); ++at) spare -= startsArray(row, at) ? names : 0;
    return std::max(spare, room / 4) / static_cast<double>(row.cells.size());
  }

  /// Cells of one width stand above each other. But an array whose values would not fit gets wider ones, if it can.
  void widenShortArrays(const Phases& phases, const std::vector<std::size_t>& digits, double room) {
    widths.assign(digits.size(), room);
    for (const Phases::Row& row : phases.rows) {
      const double share = shareOf(row, room);
      for (const Phases::Cell& each : row.cells) widths[each.memory] = std::min(widths[each.memory], share);
    }
    for (std::size_t memory = 0; memory < digits.size(); ++memory) {
      const double needed = Drawing::kSmallestText * widthOfDigits(digits[memory]);
      const bool gainsValues = across < needed && needed <= widths[memory];
      widths[memory] = gainsValues ? std::min(widths[memory], widthOfDigits(digits[memory])) : across;
    }
  }

  static bool startsArray(const Phases::Row& row, std::size_t at) {
    return at == 0 || row.cells[at].memory != row.cells[at - 1].memory;
  }
  Drawing::Rect rectOf(Phases::Place place) const { return rects[place.row][place.cell]; }

  double labels = 0;
  double names = 0;
  double across = 0;  // Of most cells.
  double tall = 0;
  double pitch = 0;
  double size = 1;
  double width = 0;
  std::vector<double> widths;  // Of each memory's cells.
  std::vector<std::vector<Drawing::Rect>> rects;
};

/// Where a row's arrows are too many to follow, as for the sums of a product, it shows those of one cell.
std::optional<std::size_t> onlyCellWithArrows(const Trace& trace, const Phases& phases, std::size_t number,
                                              const Target& selected) {
  constexpr std::size_t kFewArrows = 96;
  constexpr std::size_t kFewForACell = 3;
  const Phases::Row& row = phases.rows[number];
  bool crossesRows = false;
  std::size_t arrows = 0;
  std::size_t written = 0;
  std::optional<std::size_t> chosen;
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const Phases::Cell& cell = row.cells[at];
    if (cell.sources.empty()) continue;
    arrows += cell.sources.size();
    crossesRows |= cell.sources.front().row + 1 < number;
    ++written;
    if (!chosen || selected.element == ElementId{trace.memories[cell.memory].array.name, cell.element}) chosen = at;
  }
  const bool areFew = written == 1 || arrows <= kFewForACell * written || (arrows <= kFewArrows && !crossesRows);
  return areFew ? std::nullopt : chosen;
}

void addRowLabels(Drawing& drawing, const Trace& trace, const Phases& phases, const PhaseLayout& layout,
                  std::size_t number) {
  const Phases::Row& row = phases.rows[number];
  const double y = layout.rectOf({number, 0}).y + (layout.tall - Drawing::kLine) / 2;
  const Phases::Row* above = number > 0 ? &phases.rows[number - 1] : nullptr;
  if (!row.isOfInputs && (!above || above->isOfInputs || above->lastPhase != row.lastPhase))
    drawing.labels.push_back(
        {{0, y, layout.labels + 0.5, Drawing::kLine}, phaseLabelOf(row), kPhaseLabelSize, Drawing::Tone::Muted});
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    if (!PhaseLayout::startsArray(row, at)) continue;
    const Array& array = trace.memories[row.cells[at].memory].array;
    const double right = layout.rectOf({number, at}).x - 0.25;
    const auto side = Drawing::Label::Side::Right;
    drawing.labels.push_back({{right - layout.names + 0.25, y, layout.names - 0.25, Drawing::kLine},
                              array.name,
                              1,
                              Drawing::Tone::Strong,
                              side});
    // Where a block's share starts inside an array.
    if (row.cells[at].element != 0)
      drawing.labels.push_back({{right - 8, y + 1.15, 8, 0.9},
                                "from " + array.subscript(row.cells[at].element).substr(array.name.size()),
                                0.7,
                                Drawing::Tone::Muted,
                                side});
  }
}

}  // namespace

Drawing SteppedBlock::phases(const StepView& view, Room room) const {
  Drawing drawing;
  if (m_phases.rows.empty()) {
    drawing.addLine("This block writes no global or shared memory.", room.width);
    return drawing;
  }
  std::vector<std::optional<std::size_t>> only;
  only.reserve(m_phases.rows.size());
  for (std::size_t row = 0; row < m_phases.rows.size(); ++row)
    only.push_back(onlyCellWithArrows(m_trace, m_phases, row, view.selected));
  const bool hidesArrows = std::ranges::any_of(only, [](const auto& cell) { return cell.has_value(); });
  const double notes = Drawing::kLine * (1.6 + (hidesArrows ? 1 : 0) + (m_phases.isCut ? 1 : 0));
  const PhaseLayout layout(m_trace, m_phases, m_memoryDigits, {room.width, room.height - notes});
  const auto hasHappened = [&](std::uint32_t write) {
    return write == Trace::kNone || view.now.follows(m_trace.accesses[write]);
  };
  for (std::size_t number = 0; number < m_phases.rows.size(); ++number) {
    const Phases::Row& row = m_phases.rows[number];
    addRowLabels(drawing, m_trace, m_phases, layout, number);
    const bool hasBegun = number == 0 || view.now > Moment{row.firstStep};
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      const Phases::Cell& cell = row.cells[at];
      const Drawing::Rect rect = layout.rectOf({number, at});
      const bool isShown = hasBegun && hasHappened(cell.write);
      if (rect.width < kNarrowestCell && !cell.isWrittenHere) {
        const Shade shade = isShown && m_trace.bytesAfter(cell.write, m_trace.memories[cell.memory], cell.element)
                                ? shades::kHeld
                                : shades::kNoValue;
        const bool extends = !PhaseLayout::startsArray(row, at) && !row.cells[at - 1].isWrittenHere &&
                             drawing.boxes.back().shade == shade;
        if (extends)
          drawing.boxes.back().rect.width += rect.width;
        else
          drawing.boxes.push_back({rect, shade});
        continue;
      }
      Drawing::Box& box =
          drawing.boxes.emplace_back(cellOf(cell.memory, cell.element, cell.write, view, isShown && rect.width > 1));
      box.rect = rect;
      box.textSize = std::min(layout.size, rect.width / widthOfDigits(box.text.size()));
      if (box.textSize < Drawing::kSmallestText) box.text.clear();
      if (!isShown) {
        box.shade = shades::kNoValue;
        box.tip = m_trace.memories[cell.memory].array.subscript(cell.element) + ", later";
      } else if (cell.isWrittenHere && view.isNew(m_trace.accesses[cell.write])) {
        box.shade = shades::kJustWritten;
        drawing.focus = rect;
      } else if (!cell.isWrittenHere && box.shade == shades::kWritten) {
        box.shade = shades::kHeld;
      }
      if (only[number].value_or(at) != at) continue;
      const Drawing::Tone tone = !isShown         ? Drawing::Tone::Muted
                                 : box.isSelected ? Drawing::Tone::Strong
                                                  : Drawing::Tone::Plain;
      for (const Phases::Place source : cell.sources) {
        const Drawing::Rect from = layout.rectOf(source);
        // Arrows from either side arrive apart, so that their heads do not merge.
        const double lean = std::clamp((from.x - rect.x) * 0.12, -rect.width * 0.3, rect.width * 0.3);
        drawing.arrows.push_back(
            {{from.x + from.width / 2, from.y + from.height}, {rect.x + rect.width / 2 + lean, rect.y}, tone});
      }
    }
  }
  drawing.arrowSize = std::clamp(layout.across / 1.1, 0.3, 1.0);
  drawing.width = layout.width;
  drawing.height = layout.pitch * static_cast<double>(m_phases.rows.size() - 1) + layout.tall + 0.4;
  drawing.addLegend({{"just written", shades::kJustWritten},
                     {"written", shades::kWritten},
                     {"unchanged", shades::kHeld},
                     {"no value yet", shades::kNoValue}},
                    room.width);
  if (hidesArrows)
    drawing.addLine("A busy row shows the arrows of one cell: the selected one, or its first.", room.width);
  if (m_phases.isCut) drawing.addLine("The later phases are left out. A smaller launch shows them all.", room.width);
  return drawing;
}

}  // namespace gridlens::scenes
