#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/trace.hpp"
#include "core/scenes/target.hpp"

namespace gridlens::scenes {

/// A point in a trace.
struct Moment {
  std::size_t steps = 0;         // That are done.
  std::size_t instructions = 0;  // Of the next step that are done, if some but not all are.

  auto operator<=>(const Moment&) const = default;
  /// The step that has just run, or is under way. Null at the start.
  const Trace::Step* stepIn(const Trace& trace) const;
  bool follows(const Trace::Access& access) const {
    return access.step < steps || (access.step == steps && instructions > 0 && access.instruction <= instructions);
  }
};

enum class Stride : std::uint8_t { Line, Instruction, Barrier, Breakpoint, Finding, Write };

/// Where stepping stops, besides the start and the end.
struct Stops {
  Stride stride = Stride::Line;
  std::optional<unsigned> warp;  // Only at this one's steps. A barrier is the whole block's.
  std::set<int> breakpoints;
  std::optional<ElementId> element;

  bool includes(const Trace& trace, const Trace::Step& step) const;
  /// Both stay where they are at the trace's ends.
  Moment after(const Trace& trace, Moment moment) const;
  Moment before(const Trace& trace, Moment moment) const;
  /// All of them in order, with both ends. Throws an Error if they are more than `most`.
  std::vector<Moment> all(const Trace& trace, std::size_t most) const;
  /// A sentence if only the ends are stops, else empty.
  std::string whyNone(const Trace& trace) const;
};

/// Where some warps of the block stand.
struct WarpStand {
  int line = 0;
  std::string label;  // "w0", "w1-7"
  bool isCurrent = false;
};

/// Warps that have not started, or have finished, are left out.
std::vector<WarpStand> standsAt(const Trace& trace, Moment moment);
/// "Warp 0 ran line 12 with threads 0-7."
std::string captionAt(const Trace& trace, Moment moment);

}  // namespace gridlens::scenes
