// The part of SteppedBlock that draws a warp's lanes against time.
#include <fmt/core.h>

#include <algorithm>

#include "core/scenes/steps/stepped_block.hpp"
#include "core/scenes/steps/values.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {
namespace {

constexpr std::size_t kMostLaneRows = 120;

/// A step, or a part of its line that only some of its lanes ran.
struct LaneRow {
  std::uint32_t step = 0;
  LaneMask lanes = 0;
  bool isPart = false;
};

std::vector<LaneRow> laneRowsOf(const Trace& trace, unsigned warp) {
  std::vector<LaneRow> rows;
  for (const std::uint32_t number : trace.warps[warp].steps) {
    rows.push_back({number, trace.steps[number].lanes});
    for (const LaneMask part : trace.steps[number].parts) rows.push_back({number, part, true});
  }
  return rows;
}

std::string summaryOf(const std::vector<LaneRow>& rows, unsigned warp, LaneMask all) {
  std::uint64_t busy = 0;
  std::uint64_t parted = 0;
  for (const LaneRow& row : rows) {
    busy += std::popcount(row.lanes);
    parted += row.lanes != all ? 1 : 0;
  }
  return fmt::format("Warp {} has idle lanes in {} of {}, and is {} busy", warp, parted,
                     quantityText(rows.size(), "row"), shareText(busy, rows.size() * std::popcount(all)));
}

}  // namespace

Drawing SteppedBlock::lanes(const StepView& view, Room room) const {
  using Tone = Drawing::Tone;
  const std::vector<LaneRow> rows = laneRowsOf(m_trace, view.warp);
  const LaneMask all = m_trace.warps[view.warp].lanes;
  Drawing drawing{room.width};
  if (rows.empty()) {
    drawing.addLine(fmt::format("Warp {} runs no line.", view.warp), room.width);
    return drawing;
  }
  const unsigned firstThread = view.warp * kWarpSize;
  const auto count = static_cast<unsigned>(std::popcount(all));
  const double across = std::min(room.width * 0.58 / count, 2.4);
  const double left = room.width - across * count;
  drawing.addLine(summaryOf(rows, view.warp, all), room.width, Tone::Strong);
  for (unsigned lane = 0; lane < count; lane += across < 1.6 ? 4 : 1)
    drawing.labels.push_back(
        {{left + across * lane, drawing.height, 4, 1.1}, std::to_string(firstThread + lane), 0.75, Tone::Muted});
  drawing.height += 1.1;

  const std::size_t begun = view.now.steps + (view.now.instructions > 0 ? 1 : 0);
  const auto done = static_cast<std::size_t>(std::ranges::lower_bound(rows, begun, {}, &LaneRow::step) - rows.begin());
  const std::size_t first = (std::max<std::size_t>(done, 1) - 1) / kMostLaneRows * kMostLaneRows;
  const std::size_t end = std::min(first + kMostLaneRows, rows.size());
  const double spare = room.height - drawing.height - Drawing::kLine * (end - first < rows.size() ? 2.3 : 1.3);
  const double pitch = std::clamp(spare / static_cast<double>(end - first), 0.95, 1.9);
  const double size = std::min(pitch / 1.2, 1.0);
  for (std::size_t at = first; at < end; ++at, drawing.height += pitch) {
    const LaneRow& row = rows[at];
    const Trace::Step& step = m_trace.steps[row.step];
    const bool isCurrent = done > 0 && row.step == rows[done - 1].step;
    const Tone tone = isCurrent ? Tone::Strong : at < done ? Tone::Plain : Tone::Muted;
    const double y = drawing.height;
    if (!row.isPart)
      drawing.labels.push_back(
          {{0, y, 2, pitch}, std::to_string(step.line), size, Tone::Muted, Drawing::Label::Side::Right});
    drawing.labels.push_back({{2.6, y, left - 3, pitch},
                              row.isPart ? "    its branch" : std::string(m_trace.textOf(step.line)),
                              size,
                              tone});
    const Shade active = isCurrent ? shades::kJustWritten : at < done ? shades::kActive : shades::kHeld;
    for (unsigned lane = 0; lane < count; ++lane)
      drawing.boxes.push_back({.rect = {left + across * lane, y, across, pitch},
                               .shade = (row.lanes & laneBit(lane)) != 0 ? active : shades::kNoValue});
    drawing.boxes.push_back({.rect = {0, y, room.width, pitch},
                             .tip = fmt::format("Step {}: line {}, with threads {}", row.step + 1, step.line,
                                                numbersText(row.lanes, firstThread)),
                             .moment = row.step + 1});
    if (isCurrent) drawing.focus = drawing.boxes.back().rect;
  }
  drawing.addLegend({{"ran", shades::kActive},
                     {"just ran", shades::kJustWritten},
                     {"will run", shades::kHeld},
                     {"idle", shades::kNoValue}},
                    room.width);
  if (end - first < rows.size())
    drawing.addLine(fmt::format("These are rows {} to {}. Step on for the rest.", first + 1, end), room.width);
  return drawing;
}

}  // namespace gridlens::scenes
