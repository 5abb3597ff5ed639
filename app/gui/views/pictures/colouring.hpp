#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "app/gui/views/pictures/picture.hpp"
#include "core/queries/thread_map.hpp"

namespace gridlens::gui {

/// What a heatmap's colours stand for. The twelve built-ins follow FirstBuiltIn, in the order of kBuiltInNames.
enum class Colouring { Block, Thread, Warp, Lane, Reads, Writes, Pass, Value, FirstBuiltIn };
inline constexpr int kColourings = static_cast<int>(Colouring::FirstBuiltIn) + 12;

/// An index into kBuiltInNames; negative for the other colourings.
constexpr int builtInNumber(Colouring colouring) {
  return static_cast<int>(colouring) - static_cast<int>(Colouring::FirstBuiltIn);
}

/// As `--color-by` spells it: "block", "pass", "threadIdx.x".
QString nameOf(Colouring colouring);
/// As the window spells it: "loop pass".
QString labelOf(Colouring colouring);

/// Whether it depends on nothing but a thread's built-in values.
bool isOfThread(Colouring colouring);
/// The number that such a colouring gives a thread.
std::uint64_t numberOf(Colouring colouring, const BuiltIns& thread);
/// One of a thread's built-in values, by its index into kBuiltInNames.
std::uint32_t builtInOf(ThreadId thread, const Dim3& grid, const Dim3& block, std::size_t builtIn);

/// Gives numbers their shades: distinct colours for identities, a ramp for amounts.
class ColourScale {
 public:
  using Namer = std::function<QString(std::uint64_t)>;

  static ColourScale categories(std::uint64_t lowest, std::uint64_t highest, int colours = shades::kCategories);
  static ColourScale ramp(double lowest, double highest);
  static ColourScale ofThreads(Colouring colouring, const Dim3& grid, const Dim3& block);

  Shade ofNumber(std::uint64_t number) const {
    if (m_colours == 0) return ofAmount(static_cast<double>(number));
    return static_cast<Shade>(shades::kFirstCategory + (number - m_first) % m_colours);
  }
  Shade ofAmount(double amount) const;

  /// For whole numbers.
  LegendSection legend(const QString& title, const Namer& name = {}) const;

 private:
  std::uint64_t m_colours = 0;  // 0 for a ramp.
  std::uint64_t m_first = 0;
  std::uint64_t m_last = 0;
  double m_lowest = 0;
  double m_highest = 0;
};

/// The legend of a colouring for which isOfThread holds.
LegendSection threadLegend(Colouring colouring, const Dim3& grid, const Dim3& block);
/// Says that the cells' numbers are threads, where they could be taken for values or blocks.
void explainThreadCells(Colouring colouring, Picture& picture);
/// What a cell says under such a colouring. The colour already tells the block, so there `number` is the thread's.
QString threadCellText(Colouring colouring, std::uint64_t number, const Dim3& block);

}  // namespace gridlens::gui
