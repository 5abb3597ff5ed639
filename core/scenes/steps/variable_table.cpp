// The part of SteppedBlock that draws a warp's variables.
#include <fmt/core.h>

#include <algorithm>

#include "core/scenes/steps/stepped_block.hpp"
#include "core/scenes/steps/values.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {

/// What is the same in every lane, as arguments are, stands in one line. The rest have a row each, and where the
/// numbers are long the lanes are divided among several bands.
class SteppedBlock::VariableTable {
 public:
  VariableTable(const SteppedBlock& block, double width) : m_trace(block.m_trace), m_facts(block.m_fields) {
    std::size_t digits = 2;
    std::size_t letters = 6;
    for (std::size_t field = 0; field < m_facts.size(); ++field) {
      if (!m_facts[field].differs) continue;
      digits = std::max(digits, std::min(m_facts[field].digits, kMostDigits));
      letters = std::max(letters, std::min(m_trace.fields[field].name.size(), kMostLetters));
    }
    m_drawing.width = width;
    m_left = widthOfDigits(letters);
    m_band = std::popcount(m_trace.warps.front().lanes);
    while (m_band > 4 && (width - m_left) / m_band < Drawing::kSmallestText * widthOfDigits(digits))
      m_band = std::bit_ceil(m_band) / 2;
    m_across = std::min((width - m_left) / m_band, widthOfDigits(digits + 3));
  }

  double heightOf(const Trace::Scope& scope) const {
    const auto rows = std::ranges::count_if(scope.fields, [&](std::uint32_t field) { return m_facts[field].differs; });
    const unsigned bands = (std::popcount(m_trace.warps.front().lanes) + m_band - 1) / m_band;
    const std::vector<Drawing::Rect> places = placeShared(scope);
    return (places.empty() ? 0 : places.back().y + kPitch + kGap) +
           bands * (static_cast<double>(rows + 1) * kPitch + kGap);
  }

  Drawing draw(const StepView& view) && {
    m_view = &view;
    const Trace::Step* current = view.now.stepIn(m_trace);
    const Trace::Step* settled = m_trace.latestStep(view.now.steps, view.warp);
    const bool isUnderWay = view.now.instructions > 0 && current->warp == view.warp;
    if (!settled && !isUnderWay) {
      m_drawing.addLine(fmt::format("Warp {} has not started.", view.warp), m_drawing.width);
      return std::move(m_drawing);
    }
    m_active = isUnderWay ? current->instructions[view.now.instructions - 1].lanes : settled->working();
    const Trace::Scope& scope = m_trace.scopes[(settled ? settled : current)->scope];
    m_depth = scope.depth;
    drawShared(scope);
    const auto lanes = static_cast<unsigned>(std::popcount(m_trace.warps[view.warp].lanes));
    for (unsigned first = 0; first < lanes; first += m_band) drawBand(scope, first, std::min(first + m_band, lanes));
    return std::move(m_drawing);
  }

 private:
  static constexpr std::size_t kMostDigits = 9;
  static constexpr std::size_t kMostLetters = 12;
  static constexpr double kPitch = 1.35;
  static constexpr double kGap = 0.25;

  /// For those of the scope's fields that all lanes share.
  std::vector<Drawing::Rect> placeShared(const Trace::Scope& scope) const {
    std::vector<Drawing::Rect> places;
    Drawing::Point next;
    for (const std::uint32_t field : scope.fields) {
      if (m_facts[field].differs) continue;
      const double width = 0.9 * widthOfDigits(m_trace.fields[field].name.size() + 3 + m_facts[field].digits) + 0.3;
      if (next.x > 0 && next.x + width > m_drawing.width) next = {0, next.y + kPitch + 0.1};
      places.push_back({next.x, next.y, width, kPitch});
      next.x += width + 0.3;
    }
    return places;
  }

  Drawing::Box cellOf(std::uint32_t field, unsigned lane) const {
    const Trace::Holding* now = m_trace.holdingAt(m_view->now.steps, m_view->warp, m_depth, field);
    const Trace::Holding* before = m_trace.holdingAt(m_view->since.steps, m_view->warp, m_depth, field);
    const bool isActive = (m_active & laneBit(lane)) != 0;
    Drawing::Box cell{.shade = isActive ? shades::kHeld : shades::kNoValue,
                      .tone = isActive ? Drawing::Tone::Plain : Drawing::Tone::Muted};
    const std::string& name = m_trace.fields[field].name;
    if (!now || (now->declared & laneBit(lane)) == 0) {
      cell.tip = name + " is not declared here";
    } else if ((now->set & laneBit(lane)) == 0) {
      cell.text = "?";
      cell.tip = name + " has not been set";
    } else {
      const TracedValue value = fieldValue(m_trace, m_trace.fields[field], now->bits[lane]);
      cell.text = shortText(value);
      cell.tip = name + " = " + exactText(value);
      if (!before || (before->set & laneBit(lane)) == 0 || before->bits[lane] != now->bits[lane]) {
        cell.shade = shades::kJustWritten;
        cell.tone = Drawing::Tone::Strong;
      }
    }
    return cell;
  }

  void drawShared(const Trace::Scope& scope) {
    const std::vector<Drawing::Rect> places = placeShared(scope);
    auto place = places.begin();
    for (const std::uint32_t field : scope.fields) {
      if (m_facts[field].differs) continue;
      Drawing::Box& cell = m_drawing.boxes.emplace_back(cellOf(field, firstLane(m_active)));
      cell.rect = *place++;
      cell.text = m_trace.fields[field].name + " = " + cell.text;
      cell.textSize = 0.9;
      cell.tip += ", in every lane";
      if (cell.shade == shades::kHeld) cell.shade = shades::kNoValue;
    }
    if (!places.empty()) m_drawing.height = places.back().y + kPitch + kGap;
  }

  void addCell(Drawing::Box cell, unsigned lane) {
    const ThreadId thread{m_trace.block, m_view->warp * kWarpSize + lane};
    cell.rect = {m_left + m_across * (lane % m_band), m_drawing.height, m_across, kPitch};
    cell.textSize = std::clamp(m_across / widthOfDigits(cell.text.size()), Drawing::kSmallestText, 1.0);
    cell.tip = fmt::format("Thread {}, lane {}: {}", placeText(thread.thread, m_trace.launch.block), lane, cell.tip);
    cell.target = Target::ofThread(thread);
    if (cell.shade == shades::kJustWritten && !m_drawing.focus) m_drawing.focus = cell.rect;
    m_drawing.boxes.push_back(std::move(cell));
  }

  void endRow(std::string name, Drawing::Tone tone) {
    m_drawing.labels.push_back({{0, m_drawing.height, m_left, kPitch}, std::move(name), 1, tone});
    m_drawing.height += kPitch;
  }

  void drawBand(const Trace::Scope& scope, unsigned first, unsigned end) {
    for (unsigned lane = first; lane < end; ++lane) {
      const bool isActive = (m_active & laneBit(lane)) != 0;
      const std::uint32_t thread = m_view->warp * kWarpSize + lane;
      addCell({.shade = isActive ? shades::kActive : shades::kNoValue,
               .text = std::to_string(m_across < Drawing::kSmallestText * widthOfDigits(4) ? lane : thread),
               .tone = isActive ? Drawing::Tone::Plain : Drawing::Tone::Muted,
               .isSelected = m_view->selected.threadId() == ThreadId{m_trace.block, thread},
               .tip = isActive ? "active" : "idle"},
              lane);
    }
    endRow(m_across < Drawing::kSmallestText * widthOfDigits(4) ? "lane" : "thread", Drawing::Tone::Muted);
    for (const std::uint32_t field : scope.fields) {
      if (!m_facts[field].differs) continue;
      for (unsigned lane = first; lane < end; ++lane) addCell(cellOf(field, lane), lane);
      endRow(m_trace.fields[field].name, Drawing::Tone::Strong);
    }
    m_drawing.height += kGap;
  }

  const Trace& m_trace;
  const std::vector<FieldFacts>& m_facts;
  double m_left = 0;    // For the names.
  double m_across = 0;  // Of a cell.
  unsigned m_band = kWarpSize;
  Drawing m_drawing;
  const StepView* m_view = nullptr;
  LaneMask m_active = 0;
  unsigned m_depth = 0;
};

Drawing SteppedBlock::variables(const StepView& view, double width) const {
  Drawing drawing = VariableTable(*this, width).draw(view);
  if (!m_trace.whyNoVariables.empty()) drawing.addLine("Only the lanes: " + m_trace.whyNoVariables + '.', width);
  return drawing;
}

double SteppedBlock::heightOfVariables(double width) const {
  const VariableTable table(*this, width);
  double height = Drawing::kLine;
  for (const Trace::Scope& scope : m_trace.scopes) height = std::max(height, table.heightOf(scope));
  return height + (m_trace.whyNoVariables.empty() ? 0 : Drawing::kLine);
}

}  // namespace gridlens::scenes
