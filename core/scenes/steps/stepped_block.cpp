#include "core/scenes/steps/stepped_block.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/scenes/steps/values.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {
namespace {

std::size_t mostDigitsIn(const Trace& trace, const Trace::Memory& memory) {
  constexpr std::size_t kMostLookedAt = 50'000;
  std::size_t digits = 2;
  std::size_t lookedAt = 0;
  const auto fit = [&](std::uint32_t write, std::int64_t element) {
    ++lookedAt;
    digits = std::max(digits, shortText(elementValue(memory.array, trace.bytesAfter(write, memory, element))).size());
  };
  for (const auto& [element, writes] : memory.histories) {
    if (lookedAt > kMostLookedAt) break;
    fit(Trace::kNone, element);
    for (const std::uint32_t write : writes) fit(write, element);
  }
  return digits;
}

}  // namespace

StepView StepView::at(const Trace& trace, const Stops& stops, Moment now, Target selected) {
  const Trace::Step* step = now.stepIn(trace);
  // On the way to a breakpoint so much may happen that marking it all would say nothing.
  const Stops marking{stops.stride <= Stride::Barrier ? stops.stride : Stride::Line};
  return {now, marking.before(trace, now), stops.warp.value_or(step ? step->warp : 0), std::move(selected)};
}

SteppedBlock::SteppedBlock(Trace trace)
    : m_trace(std::move(trace)), m_fields(m_trace.fields.size()), m_phases(phasesOf(m_trace)) {
  for (const Trace::Memory& each : m_trace.memories) m_memoryDigits.push_back(mostDigitsIn(m_trace, each));
  for (const Trace::Warp& warp : m_trace.warps) {
    for (const auto& [key, history] : warp.holdings) {
      FieldFacts& facts = m_fields[key.second];
      const Trace::Field& field = m_trace.fields[key.second];
      for (const Trace::Holding& holding : history) {
        const Trace::Holding* before = &holding == history.data() ? nullptr : &holding - 1;
        facts.differs |= holding.set != 0 && holding.set != holding.declared;
        for (const unsigned lane : EachLane{holding.set}) {
          const std::uint64_t bits = holding.bits[lane];
          const bool isLikeFirst = bits == holding.bits[firstLane(holding.set)];
          facts.differs |= !isLikeFirst;
          if ((!isLikeFirst || lane == firstLane(holding.set)) && (!before || before->bits[lane] != bits))
            facts.digits = std::max(facts.digits, shortText(fieldValue(m_trace, field, bits)).size());
        }
      }
    }
  }
}

Drawing SteppedBlock::picture(StepPicture which, const StepView& view, Room room) const {
  return which == StepPicture::Memory   ? memory(view, room)
         : which == StepPicture::Phases ? phases(view, room)
                                        : lanes(view, room);
}

Drawing SteppedBlock::slide(StepPicture which, const StepView& view, Room room) const {
  Drawing page;
  const Trace::Step* step = view.now.stepIn(m_trace);
  page.addLine(captionAt(m_trace, view.now), room.width, Drawing::Tone::Plain);
  page.addLine(step ? fmt::format("{}   {}", step->line, m_trace.textOf(step->line)) : "", room.width,
               Drawing::Tone::Strong);
  page.height += 0.5;
  const double table = heightOfVariables(room.width);
  const bool hasTable = which == StepPicture::Memory && !m_trace.fields.empty() && table < room.height * 0.4;
  const double bottom = room.height - (hasTable ? table + 0.5 : 0);
  page.addBelow(picture(which, view, {room.width, bottom - page.height}));
  page.height = std::max(page.height, bottom) + 0.5;
  if (hasTable) page.addBelow(variables(view, room.width));
  return page;
}

Drawing::Box SteppedBlock::cellOf(std::size_t memory, std::int64_t element, std::uint32_t write, const StepView& view,
                                  bool hasText) const {
  const Trace::Memory& held = m_trace.memories[memory];
  const Array& array = held.array;
  const std::byte* bytes = m_trace.bytesAfter(write, held, element);
  const TracedValue value = elementValue(array, bytes);
  Drawing::Box cell{.shade = !bytes                  ? shades::kNoValue
                             : write == Trace::kNone ? shades::kHeld
                                                     : shades::kWritten,
                    .text = hasText ? shortText(value) : "",
                    .tip = array.subscript(element),
                    .target = Target::ofElement(array.name, element)};
  cell.isSelected = view.selected.element == cell.target.element;
  if (array.isShared()) cell.target.block = m_trace.block;
  if (static_cast<std::uint64_t>(element) >= array.elements()) {
    cell.shade = shades::kStray;
    cell.mark = Mark::OutOfBounds;
    cell.tip += " is out of bounds";
  } else if (!bytes) {
    cell.tip += " has no value yet";
  } else if (value.index() != 0) {
    cell.tip += " = " + exactText(value);
  }
  if (write == Trace::kNone) return cell;
  const Trace::Access& access = m_trace.accesses[write];
  cell.tip += access.isOfOtherBlock
                  ? ", written by another block"
                  : fmt::format(", written by thread {} on line {}", placeText(access.thread, m_trace.launch.block),
                                m_trace.steps[access.step].line);
  return cell;
}

}  // namespace gridlens::scenes
