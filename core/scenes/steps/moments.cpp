#include "core/scenes/steps/moments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/scenes/steps/values.hpp"
#include "core/scenes/wording.hpp"

namespace gridlens::scenes {
namespace {

std::string lanesText(const Trace& trace, const Trace::Step& step, LaneMask lanes) {
  const LaneMask all = trace.warps[step.warp].lanes;
  if (lanes == all && std::popcount(all) > 1) return fmt::format("all its {} threads", std::popcount(all));
  return (std::has_single_bit(lanes) ? "thread " : "threads ") + numbersText(lanes, step.warp * kWarpSize);
}

}  // namespace

const Trace::Step* Moment::stepIn(const Trace& trace) const {
  return instructions > 0 ? &trace.steps[steps] : steps > 0 ? &trace.steps[steps - 1] : nullptr;
}

bool Stops::includes(const Trace& trace, const Trace::Step& step) const {
  if (stride == Stride::Barrier) return step.passesBarrier;
  if (warp && *warp != step.warp) return false;
  switch (stride) {
    case Stride::Breakpoint:
      return std::ranges::any_of(
          breakpoints, [&](int line) { return step.covers(line) || std::ranges::count(step.begunLines, line) > 0; });
    case Stride::Finding: return step.finding.has_value();
    case Stride::Write:
      return element && std::ranges::any_of(step.accesses, [&](std::uint32_t number) {
               const Trace::Access& access = trace.accesses[number];
               return access.writes() && access.element == element->index &&
                      trace.memories[access.memory].array.name == element->buffer;
             });
    default: return true;
  }
}

Moment Stops::after(const Trace& trace, Moment moment) const {
  for (; moment.steps < trace.steps.size(); moment = {moment.steps + 1}) {
    const Trace::Step& step = trace.steps[moment.steps];
    if (!includes(trace, step)) continue;
    const bool staysWithin = stride == Stride::Instruction && moment.instructions + 1 < step.instructions.size();
    return staysWithin ? Moment{moment.steps, moment.instructions + 1} : Moment{moment.steps + 1};
  }
  return moment;
}

Moment Stops::before(const Trace& trace, Moment moment) const {
  if (const Trace::Step* step = moment.stepIn(trace); step && stride == Stride::Instruction && includes(trace, *step)) {
    const std::size_t done = moment.instructions > 0 ? moment.instructions : step->instructions.size();
    if (done > 1) return {static_cast<std::size_t>(step - trace.steps.data()), done - 1};
  }
  std::size_t steps = moment.instructions > 0 || moment.steps == 0 ? moment.steps : moment.steps - 1;
  while (steps > 0 && !includes(trace, trace.steps[steps - 1])) --steps;
  return {steps};
}

std::vector<Moment> Stops::all(const Trace& trace, std::size_t most) const {
  std::vector<Moment> moments(1);
  while (moments.back().steps < trace.steps.size()) {
    if (moments.size() == most)
      throw Error(fmt::format(
          "that makes more than {} pictures; step by barrier, follow one warp, or use a smaller launch", most));
    moments.push_back(after(trace, moments.back()));
  }
  return moments;
}

std::string Stops::whyNone(const Trace& trace) const {
  if (std::ranges::any_of(trace.steps, [&](const Trace::Step& step) { return includes(trace, step); })) return {};
  const std::string who = warp ? fmt::format("Warp {}", *warp) : "This block";
  switch (stride) {
    case Stride::Barrier: return "This block passes no barrier.";
    case Stride::Breakpoint:
      return breakpoints.empty() ? "There is no breakpoint. Click in the margin beside a line to set one."
                                 : who + " never runs a line with a breakpoint.";
    case Stride::Finding:
      return trace.findings.empty() ? "This launch has no finding." : who + " has no step that shows a finding.";
    case Stride::Write: return element ? who + " never writes the selected element." : "Click an element first.";
    default: return who + " runs no line.";
  }
}

std::vector<WarpStand> standsAt(const Trace& trace, Moment moment) {
  const Trace::Step* current = moment.stepIn(trace);
  std::map<int, LaneMask> warpsAt;  // A block has at most 32 warps.
  for (unsigned warp = 0; warp < trace.warps.size(); ++warp) {
    const bool isCurrent = current && current->warp == warp;
    const Trace::Step* step = isCurrent ? current : trace.latestStep(moment.steps, warp);
    const bool isOver = step && trace.warps[warp].hasFinished && step == &trace.steps[trace.warps[warp].steps.back()];
    if (step && (isCurrent || !isOver)) warpsAt[step->line] |= laneBit(warp);
  }
  std::vector<WarpStand> stands;
  for (const auto& [line, warps] : warpsAt) {
    std::string label = 'w' + numbersText(warps, 0);
    std::erase(label, ' ');
    stands.push_back({line, label, current && current->line == line});
  }
  return stands;
}

std::string captionAt(const Trace& trace, Moment moment) {
  const Trace::Step* step = moment.stepIn(trace);
  if (!step) return fmt::format("Before {} starts.", blockText(trace.block, trace.launch.grid, trace.launch.language));
  if (moment.instructions > 0) {
    const Trace::Instruction& instruction = step->instructions[moment.instructions - 1];
    return fmt::format("Warp {} ran instruction {} of {} on line {} with {}.", step->warp, moment.instructions,
                       step->instructions.size(), step->line, lanesText(trace, *step, instruction.lanes));
  }
  std::string caption = fmt::format("Warp {} ran line {}{} with {}", step->warp, step->line,
                                    step->callLine == 0 ? "" : fmt::format(", called from line {},", step->callLine),
                                    lanesText(trace, *step, step->lanes));
  if (step->working() != step->lanes) caption += ", its branch with " + lanesText(trace, *step, step->working());
  caption += step->passesBarrier ? ". The block passes the barrier." : step->waits ? ", and waits." : ".";
  if (step->finding) caption += fmt::format(" Finding: {}.", toString(trace.findings[*step->finding].kind));
  if (moment.steps < trace.steps.size()) return caption;
  return caption +
         (trace.whyUnfinished.empty() ? " The block is done." : " There is no more: " + trace.whyUnfinished + ".");
}

}  // namespace gridlens::scenes
