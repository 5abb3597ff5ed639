#pragma once

namespace gridlens::gui {

/// The height that a pane asks for, in pixels. Both are 0 for an empty one.
struct HeightNeed {
  int least = 0;  // For any one of its entries to be read whole.
  int whole = 0;  // For no scrolling.

  bool operator==(const HeightNeed&) const = default;
};

}  // namespace gridlens::gui
