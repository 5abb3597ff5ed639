#include "core/report/figure.hpp"

#include <png.h>

#include <algorithm>

#include "core/base/words.hpp"
#include "core/scenes/palette.hpp"

namespace gridlens {
namespace {

using namespace scenes;

constexpr Rgb kPaper = 0xffffff;
constexpr Rgb kBlockBorder = 0x15181c;
constexpr Rgb kErrorInk = 0xc4261d;

Rgb colourOf(Shade shade) {
  if (shade >= shades::kFirstCategory)
    return kCategoryColours.at((shade - shades::kFirstCategory) % shades::kCategories);
  return shade == shades::kNothing        ? kPaper
         : shade == shades::kStray        ? 0xf2cfcd
         : shade == shades::kOtherSide    ? 0xbfbfbf
         : shade == shades::kNeverWritten ? 0xfcf1db
         : shade == shades::kPlain        ? 0xb7c7d8
                                          : 0xe6e6e6;
}

Rgb colourAt(Shade shade, Mark mark, std::int64_t x, std::int64_t y) {
  constexpr int kPeriod = 6;
  const unsigned strokes = mark == Mark::None ? 0 : strokesOf(mark);
  const auto crosses = [&](Stroke stroke, std::int64_t place) {
    return (strokes & stroke) != 0 && place % kPeriod == 0;
  };
  const bool isInked = crosses(kRising, x + y) || crosses(kFalling, x - y) || crosses(kAcross, y + 3) ||
                       crosses(kDown, x + 3) ||
                       ((strokes & kDots) != 0 && (x + 3) % kPeriod < 2 && (y + 3) % kPeriod < 2);
  const Rgb ink = ownInkOf(mark, false).value_or(kErrorInk);
  if (isInked) return ink;
  return shade == shades::kOfMark ? (ink >> 1 & 0x7f7f7f) + 0x808080 : colourOf(shade);  // Half ink, half paper.
}

std::string pngOf(std::int64_t width, std::int64_t height, const auto& colourOfPixel) {
  std::vector<std::uint8_t> pixels;
  std::vector<Rgb> used;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const Rgb colour = colourOfPixel(x, y);
      pixels.push_back(std::ranges::find(used, colour) - used.begin());
      if (pixels.back() == used.size()) used.push_back(colour);
    }
  }
  std::vector<std::uint8_t> colours;
  for (const Rgb colour : used)
    for (const int shift : {16, 8, 0}) colours.push_back(colour >> shift);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB_COLORMAP,
                  .colormap_entries = static_cast<png_uint_32>(used.size())};
  std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(image), '\0');
  png_alloc_size_t size = bytes.size();
  const bool isWritten =
      png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, colours.data()) != 0;
  bytes.resize(isWritten ? size : 0);
  return bytes;
}

std::string cellsOf(const Picture& picture) {
  constexpr std::int64_t kWidest = 720;
  constexpr std::int64_t kTallest = 480;
  constexpr std::int64_t kLargestCell = 30;
  constexpr std::int64_t kSmallestSquare = 3;
  const CellRect bounds = picture.layout.bounds();
  if (bounds.empty()) return {};
  int level = 0;  // A square stands for 2^level cells a side.
  const auto across = [&] { return ((bounds.width - 1) >> level) + 1; };
  const auto down = [&] { return ((bounds.height - 1) >> level) + 1; };
  while (across() * kSmallestSquare > kWidest || down() * kSmallestSquare > kTallest) ++level;
  const std::int64_t side = std::min({kLargestCell, kWidest / across(), kTallest / down()});

  struct Square {
    Shade shade;
    Mark mark;
    std::uint64_t block;
  };
  std::vector<Square> squares;
  for (std::int64_t y = 0; y < down(); ++y) {
    for (std::int64_t x = 0; x < across(); ++x) {
      const Cell cell{bounds.x + (x << level), bounds.y + (y << level)};
      const Cell marked = level == 0 ? cell : picture.marks.markedNear(cell, level).value_or(cell);
      squares.push_back({picture.shadeAt(cell), picture.markAt(marked), picture.blockAt(cell)});
    }
  }
  const bool hasBorders = level == 0 && side > 2 * kSmallestSquare;
  return pngOf(across() * side, down() * side, [&](std::int64_t x, std::int64_t y) {
    const std::int64_t at = y / side * across() + x / side;
    const Square& square = squares[at];
    if (!hasBorders || (x % side != 0 && y % side != 0)) return colourAt(square.shade, square.mark, x, y);
    const bool startsBlock = (x % side == 0 && x > 0 && squares[at - 1].block != square.block) ||
                             (y % side == 0 && y > 0 && squares[at - across()].block != square.block);
    return startsBlock ? kBlockBorder : kPaper;
  });
}

}  // namespace

Figure figureOf(const Picture& picture) {
  constexpr int kKeySide = 14;
  Figure figure{cellsOf(picture), picture.title};
  if (!picture.subtitle.empty()) appendListed(figure.caption, picture.subtitle, ": ");
  for (const LegendSection& section : picture.legend) {
    for (const LegendEntry& entry : section.entries) {
      const auto paint = [&](std::int64_t x, std::int64_t y) { return colourAt(entry.shade, entry.mark, x, y); };
      const bool isNumbered = entry.mark == Mark::None && entry.shade >= shades::kFirstCategory;
      figure.legend.push_back(
          {pngOf(kKeySide, kKeySide, paint), isNumbered ? section.title + ' ' + entry.text : entry.text});
    }
  }
  return figure;
}

}  // namespace gridlens
