#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scenes/picture.hpp"

namespace gridlens::scenes {

/// Boxes, words and arrows that are laid out for the room that there is. Lengths are in em: the size of the font.
struct Drawing {
  static constexpr double kLine = 1.45;          // The height of a line of text.
  static constexpr double kSmallestText = 0.64;  // Against the usual size.

  struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
  };
  struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    bool operator==(const Rect&) const = default;
    bool contains(Point point) const {
      return x <= point.x && point.x < x + width && y <= point.y && point.y < y + height;
    }
  };
  enum class Tone : std::uint8_t { Plain, Strong, Muted };

  struct Box {
    Rect rect;
    Shade shade = shades::kNothing;  // With kNothing, it only answers the pointer.
    Mark mark = Mark::None;
    std::string text;
    double textSize = 1;
    Tone tone = Tone::Plain;
    bool isSelected = false;
    std::string tip;
    Target target;                      // What a click selects,
    std::optional<std::size_t> moment;  // or where it goes.

    bool operator==(const Box&) const = default;
  };
  struct Label {
    Rect rect;  // The painter shortens a text that is too long for it.
    std::string text;
    double size = 1;
    Tone tone = Tone::Plain;
    enum class Side : std::uint8_t { Left, Middle, Right } side = Side::Left;

    bool operator==(const Label&) const = default;
  };
  struct Arrow {
    Point from;
    Point to;
    Tone tone = Tone::Plain;

    bool operator==(const Arrow&) const = default;
  };

  double width = 0;  // It may be more than the room.
  double height = 0;
  std::vector<Box> boxes;
  std::vector<Label> labels;
  std::vector<Arrow> arrows;
  double arrowSize = 1;       // Against the usual size. Crowded arrows are thin.
  std::optional<Rect> focus;  // What should be in view.

  /// The last that holds the point, or null.
  const Box* boxAt(Point point) const;
  /// Both add rows of this width below all else.
  void addLegend(const std::vector<LegendEntry>& entries, double room);
  void addLine(std::string text, double room, Tone tone = Tone::Muted);
  void addBelow(Drawing other);
};

struct Room {
  double width = 0;
  double height = 0;
};

/// Of so many digits at the usual size, with some space around them.
double widthOfDigits(std::size_t digits);

/// What the pictures of steps mean by their colours.
namespace shades {
inline constexpr Shade kNoValue = kUntouched;
inline constexpr Shade kHeld = kPlain;
inline constexpr Shade kActive = kFirstCategory;
inline constexpr Shade kJustRead = kFirstCategory + 1;
inline constexpr Shade kWritten = kFirstCategory + 2;
inline constexpr Shade kJustWritten = kFirstCategory + 6;
}  // namespace shades

}  // namespace gridlens::scenes
