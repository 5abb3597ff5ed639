#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/scenes/picture.hpp"

namespace gridlens::scenes {

/// What a picture's colours stand for.
enum class Colouring {  // NOLINT(readability-enum-initial-value)
  Block,
  Thread,
  Warp,
  Lane,
  Reads,
  Writes,
  Pass,
  Value,
  Image,
  FirstBuiltIn,  // The twelve follow, in the order of kBuiltInNames.
  Multiprocessor = FirstBuiltIn + 12,
  Order
};

/// Those that the picture of an array offers, and those of the tiling.
std::vector<Colouring> elementColourings();
std::vector<Colouring> tilingColourings();

/// As `--color-by` spells it: "block", "pass", "threadIdx.x".
std::string nameOf(Colouring colouring);
/// As the window spells it: "loop pass".
std::string labelOf(Colouring colouring);

/// Whether it says where or when the device ran a block.
constexpr bool isOfPlacement(Colouring colouring) { return colouring >= Colouring::Multiprocessor; }
/// Whether it depends on nothing but a thread's built-in values.
constexpr bool isOfThread(Colouring colouring) {
  return colouring < Colouring::Reads || (colouring >= Colouring::FirstBuiltIn && !isOfPlacement(colouring));
}
/// An index into kBuiltInNames, for a colouring by a built-in value.
constexpr int builtInNumber(Colouring colouring) {
  return static_cast<int>(colouring) - static_cast<int>(Colouring::FirstBuiltIn);
}
/// One of a thread's built-in values, by its index into kBuiltInNames.
std::uint32_t builtInOf(ThreadId thread, const Dim3& grid, const Dim3& block, std::size_t builtIn);

/// What a colouring makes of a thread, for one for which isOfThread holds.
std::uint64_t numberOfThread(Colouring colouring, ThreadId thread, const Dim3& grid, const Dim3& block);

/// Where an amount lies on the ramp between two others.
Shade rampShade(double amount, double lowest, double highest);

/// Gives whole numbers their shades: distinct colours for identities, a ramp for amounts.
struct ColourScale {
  std::uint64_t colours = 0;  // 0 for a ramp.
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;

  static ColourScale categories(std::uint64_t lowest, std::uint64_t highest) {
    return {shades::kCategories, lowest, highest};
  }
  static ColourScale ramp(std::uint64_t lowest, std::uint64_t highest) { return {0, lowest, highest}; }
  static ColourScale ofThreads(Colouring colouring, const Dim3& grid, const Dim3& block);

  Shade ofNumber(std::uint64_t number) const {
    if (colours == 0) return rampShade(number, lowest, highest);
    return static_cast<Shade>(shades::kFirstCategory + (number - lowest) % colours);
  }
  /// The numbers are spelled as places within `size` if there is one.
  LegendSection legend(const std::string& title, const std::optional<Dim3>& size = {}) const;
};

/// The legend of a colouring for which isOfThread holds.
LegendSection threadLegend(Colouring colouring, const Dim3& grid, const Dim3& block);
/// Says that the cells' numbers are threads, where they could be taken for values or blocks.
void explainThreadCells(Colouring colouring, Picture& picture);
/// What a cell says under such a colouring. The colour already tells the block, so there `number` is the thread's.
std::string threadCellText(Colouring colouring, std::uint64_t number, const Dim3& block);

}  // namespace gridlens::scenes
