#include "core/scenes/steps/drawing.hpp"

#include <algorithm>
#include <ranges>

namespace gridlens::scenes {

double widthOfDigits(std::size_t digits) { return 0.64 * static_cast<double>(digits) + 0.3; }

const Drawing::Box* Drawing::boxAt(Point point) const {
  for (const Box& box : std::views::reverse(boxes))
    if (box.rect.contains(point)) return &box;
  return nullptr;
}

void Drawing::addLegend(const std::vector<LegendEntry>& entries, double room) {
  constexpr double kSize = 0.9;
  constexpr double kSwatch = 1.3;
  double x = 0;
  height += 0.3;
  for (const LegendEntry& entry : entries) {
    const double words = 0.56 * kSize * static_cast<double>(entry.text.size()) + 1.3;
    if (x > 0 && x + kSwatch + words > room) {
      x = 0;
      height += kLine;
    }
    boxes.push_back({.rect = {x, height + 0.22, 1, 1}, .shade = entry.shade, .mark = entry.mark});
    labels.push_back({{x + kSwatch, height, words, kLine}, entry.text, kSize});
    x += kSwatch + words;
  }
  height += kLine;
}

void Drawing::addLine(std::string text, double room, Tone tone) {
  labels.push_back({{0, height, room, kLine}, std::move(text), 1, tone});
  height += kLine;
}

void Drawing::addBelow(Drawing other) {
  for (Box& box : other.boxes) boxes.emplace_back(std::move(box)).rect.y += height;
  for (Label& label : other.labels) labels.emplace_back(std::move(label)).rect.y += height;
  for (const Arrow& arrow : other.arrows)
    arrows.push_back({{arrow.from.x, arrow.from.y + height}, {arrow.to.x, arrow.to.y + height}, arrow.tone});
  if (other.focus) focus.emplace(*other.focus).y += height;
  arrowSize = std::min(arrowSize, other.arrowSize);
  width = std::max(width, other.width);
  height += other.height;
}

}  // namespace gridlens::scenes
