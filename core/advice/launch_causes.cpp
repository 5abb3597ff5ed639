#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/advice/causes.hpp"
#include "core/base/notation.hpp"
#include "core/base/tiling.hpp"
#include "core/base/words.hpp"
#include "core/directives/scope.hpp"

namespace gridlens::advice {
namespace {

Dim3 transposed(Dim3 size) {
  std::swap(size.x, size.y);
  return size;
}

int rankOf(const Launch& launch) { return std::max(gridlens::rankOf(launch.grid), gridlens::rankOf(launch.block)); }

/// The array as this launch would tile it: flat for a 1-D launch.
Dim3 extentOf(const Array& array, const Launch& launch) {
  if (rankOf(launch) == 1) return {array.elements()};
  Dim3 extent;
  for (std::size_t axis = 0; axis < std::min<std::size_t>(3, array.shape.size()); ++axis)
    extent[static_cast<int>(axis)] = array.shape[array.shape.size() - 1 - axis];
  return extent;
}

std::string operand(const std::string& text) {
  return text.find_first_of(" +-*/%<>") == std::string::npos || text.starts_with('(') ? text : "(" + text + ")";
}

/// Whether the experiment says what this launch must achieve, so that a clean run means something.
bool hasDemands(const Inquiry& inquiry) {
  return std::ranges::any_of(inquiry.launch.arguments, [&](const Argument& argument) {
    const auto& arrays = inquiry.run.plan->arrays;
    return argument.array && (arrays[*argument.array].role == Role::Out || arrays[*argument.array].expected);
  });
}

/// `<<<32, cdiv(n, 32)>>>`: the block is the quotient and the grid its divisor.
bool blockIsWrittenAsGrid(const Inquiry& inquiry) {
  const GridArithmetic block = analyseGrid(inquiry.launch.blockText, NameScope(inquiry.experiment));
  return block.axes[0] && std::cmp_equal(block.axes[0]->denominator, inquiry.launch.grid.x);
}

std::string axesSwappedInLaunch(const Inquiry& inquiry) {
  const Launch& launch = inquiry.launch;
  const Dim3 block = launch.extent ? launch.block : transposed(launch.block);
  const Dim3 grid = launch.extent ? ceilingGrid(transposed(*launch.extent), block) : transposed(launch.grid);
  if (grid == launch.grid && block == launch.block) return {};
  if (!inquiry.trials.withTuples(inquiry.launchIndex, grid, block).mends(inquiry.finding)) return {};
  const Dim3 reach = Tiling{{}, launch.block, launch.grid}.reach();
  return fmt::format(
      "x and y are swapped in the launch: its threads are {} wide and {} high, and the kernel needs <<<{}, {}>>>. A "
      "launch lists x first, the other way round from [row][column].",
      reach.x, reach.y, cudaText(grid), cudaText(block));
}

std::string axesSwappedInKernel(const Inquiry& inquiry) {
  const FunctionText& text = inquiry.text;
  const cuda::Code& code = text.code();
  TextEdits edits;
  for (std::size_t at = text.body().begin; at < text.body().end; ++at)
    if (isAmong(code[at], "threadIdx blockIdx blockDim gridDim") && isAmong(code[at + 2], "x y"))
      edits.push_back(text.replace({at + 2, at + 3}, code[at + 2] == "x" ? "y" : "x"));
  if (!inquiry.trials.withEdits(edits).mends(inquiry.finding)) return {};
  return "x and y are swapped in the kernel. In this launch x runs along a row, so take the column from .x and the row "
         "from .y.";
}

}  // namespace

std::string gridRoundedDown(const Inquiry& inquiry) {
  const bool isRefused = inquiry.is(FindingKind::InvalidLaunch);
  if (!isRefused && !inquiry.isBadOutcome()) return {};
  Dim3 grid = inquiry.launch.grid;
  const Quotient* first = nullptr;
  for (int axis = 0; axis < 3; ++axis) {
    const auto& quotient = inquiry.experiment.grids[inquiry.launchIndex].axes[axis];
    if (!quotient || quotient->roundsUp || quotient->numerator % quotient->denominator == 0) continue;
    if (isRefused && grid[axis] != 0) continue;
    ++grid[axis];
    if (first == nullptr) first = &*quotient;
  }
  if (first == nullptr) return {};
  if (!isRefused &&
      !inquiry.trials.withTuples(inquiry.launchIndex, grid, inquiry.launch.block).removes(inquiry.finding))
    return {};
  return fmt::format(
      "The grid is rounded down: {0} / {1} is {2} in integers, which leaves out the last {3}. Round up with "
      "({4} + {5} - 1) / {5}.",
      first->numerator, first->denominator, first->numerator / first->denominator,
      first->numerator % first->denominator, operand(first->numeratorText), operand(first->denominatorText));
}

std::string gridTooSmall(const Inquiry& inquiry) {
  // A kernel that strides by the grid should be right for any grid.
  if (!inquiry.isBadOutcome() || !inquiry.array || readsRegister(inquiry, "%nctaid.x")) return {};
  const Launch& launch = inquiry.launch;
  const Tiling tiling{extentOf(*inquiry.array, launch), launch.block, launch.grid};
  if (tiling.uncovered() == 0) return {};
  // With threads enough, the fault is that some do the same work.
  for (int axis = 0; axis < 3 && tiling.threads() >= tiling.extent.volume(); ++axis)
    if ((launch.block[axis] > 1 && !readsRegister(inquiry, fmt::format("%tid.{}", axisName(axis)))) ||
        (launch.grid[axis] > 1 && !readsRegister(inquiry, fmt::format("%ctaid.{}", axisName(axis)))))
      return {};
  Dim3 grid = ceilingGrid(tiling.extent, launch.block);
  for (int axis = 0; axis < 3; ++axis) grid[axis] = std::max(grid[axis], launch.grid[axis]);
  if (!inquiry.trials.withTuples(inquiry.launchIndex, grid, launch.block).removes(inquiry.finding)) return {};
  return fmt::format("The grid is too small: it has {} threads for the {} elements of {}. It takes a grid of {}.",
                     sizeText(tiling.reach()), sizeText(tiling.extent), inquiry.array->name, cudaText(grid));
}

std::string gridAndBlockSwapped(const Inquiry& inquiry) {
  const Launch& launch = inquiry.launch;
  const Dim3& rightGrid = launch.block;
  const Dim3& rightBlock = launch.grid;
  if (launch.usesCover || rightGrid == rightBlock || checkLaunch(*inquiry.run.options.device, rightGrid, rightBlock))
    return {};
  if (inquiry.is(FindingKind::InvalidLaunch)) {
    if (!checkLaunch(*inquiry.run.options.device, launch.grid, launch.block) || !blockIsWrittenAsGrid(inquiry))
      return {};
  } else {
    // Blocks of one thread hide every fault that lies between the threads of a block.
    const bool hidesRace = inquiry.is(FindingKind::Race) && rightBlock.volume() == 1;
    if (!inquiry.isMisindexing() || hidesRace || !hasDemands(inquiry) ||
        !inquiry.trials.withTuples(inquiry.launchIndex, rightGrid, rightBlock).isClean())
      return {};
  }
  return fmt::format(
      "The grid and the block are swapped. The number of blocks comes first, then the threads in each: <<<{}, {}>>>.",
      launch.blockText, launch.gridText);
}

std::string oneHugeBlock(const Inquiry& inquiry) {
  const Launch& launch = inquiry.launch;
  if (!inquiry.is(FindingKind::InvalidLaunch) || launch.grid.volume() != 1 ||
      launch.block.volume() <= inquiry.run.options.device->threadsPerBlock)
    return {};
  constexpr std::array kUsualBlocks{Dim3{256}, Dim3{16, 16}, Dim3{8, 8, 4}};
  const Dim3& block = kUsualBlocks[rankOf(launch) - 1];
  return fmt::format("One block cannot hold them all. Spread the threads over a grid, such as <<<{}, {}>>>{}.",
                     cudaText(ceilingGrid(launch.block, block)), cudaText(block),
                     readsRegister(inquiry, "%ctaid.x") ? "" : ", and add blockIdx * blockDim to each index");
}

std::string argumentsSwapped(const Inquiry& inquiry) {
  if (!inquiry.isMisindexing()) return {};
  for (const Argument& one : inquiry.launch.arguments) {
    const auto other = std::ranges::find(inquiry.launch.arguments, one.text, &Argument::name);
    if (other == inquiry.launch.arguments.end() || other->text != one.name || other->bytes == one.bytes) continue;
    const LaunchDirective& directive = inquiry.experiment.directives.launches[inquiry.launchIndex];
    if (inquiry.launch.line == 0) return {};  // It is not in the text, so it cannot be tried.
    const auto spanOf = [&](const Argument& argument) {
      return directive.arguments[&argument - inquiry.launch.arguments.data()].span;
    };
    if (inquiry.trials.withEdits({{spanOf(one), other->text}, {spanOf(*other), one.text}}).mends(inquiry.finding))
      return fmt::format("Two arguments are swapped: the parameter {0} receives {1}, and {1} receives {0}.", one.name,
                         other->name);
  }
  return {};
}

std::string axesSwapped(const Inquiry& inquiry) {
  if (!inquiry.isMisindexing() || rankOf(inquiry.launch) == 1) return {};
  // Swapping either would do. The one at fault is the one that disagrees with the buffer's shape.
  const Launch& launch = inquiry.launch;
  const bool launchFits = Tiling{extentOf(*inquiry.array, launch), launch.block, launch.grid}.uncovered() == 0;
  return launchFits ? axesSwappedInKernel(inquiry) : axesSwappedInLaunch(inquiry);
}

std::string sharedSizeNotInBytes(const Inquiry& inquiry) {
  if (!inquiry.isOverrun() || !inquiry.array || inquiry.array->kind != ArrayKind::DynamicShared) return {};
  const Launch& launch = inquiry.launch;
  const Array& array = *inquiry.array;
  if (launch.sharedText.empty())
    return fmt::format(
        "{} gets its size from the launch's third number, which is missing: <<<grid, block, count * sizeof({})>>>.",
        array.name, array.type.spelling);
  const ElementRange& range = *inquiry.finding.elements;
  const auto needed = static_cast<std::uint64_t>(range.highest) + 1;
  const bool countsElements =
      needed == launch.sharedBytes || (needed < launch.sharedBytes && launch.sharedBytes == launch.block.volume());
  if (range.lowest < 0 || !countsElements || launch.sharedText.find("sizeof") != std::string::npos) return {};
  return fmt::format("The launch's third number counts bytes, not elements. Write {} * sizeof({}).",
                     operand(launch.sharedText), array.type.spelling);
}

}  // namespace gridlens::advice
