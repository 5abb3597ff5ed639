#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/advice/fix/launch_text.hpp"
#include "core/base/notation.hpp"
#include "core/base/words.hpp"
#include "core/directives/rewrite.hpp"
#include "core/directives/scope.hpp"

namespace gridlens::advice {
namespace {

using Kind = Expr::Kind;

Written gridOf(const Suspect& suspect) { return {&suspect.directive, &suspect.directive.grid}; }
Written blockOf(const Suspect& suspect) { return {&suspect.directive, &suspect.directive.block}; }

bool isBlockRefused(const Suspect& suspect) {
  return suspect.has(FindingKind::InvalidLaunch) && checkLaunch(*suspect.run.options.device, {}, suspect.launch.block);
}

bool mayTellThreadsApart(const Suspect& suspect) {
  const cuda::Code& code = suspect.kernel.code();
  return suspect.launch.language != Language::Cuda || code.has({0, code.size()}, "threadIdx thread_rank") ||
         !code.has({0, code.size()}, "blockIdx");
}

std::optional<Quotient> quotientOf(const std::string& words, const Experiment& experiment) {
  return analyseGrid(words, NameScope(experiment)).axes[0];
}

/// Turns the outermost divisions that round down into cdiv.
void roundUp(Written written, const Suspect& suspect, TextEdits& edits) {
  const auto whole = [&](const std::string& words, std::int64_t value) {
    return suspect.quantities.of(words) ? unbracketed(words) : std::to_string(value);  // Not 256.0.
  };
  const auto replaceBy = [&](const std::string& dividend, const std::string& divisor) {
    const TextEdit edit{written->span, fmt::format("cdiv({}, {})", dividend, divisor)};
    if (std::ranges::count(edits, edit) == 0) edits.push_back(edit);
  };
  const auto quotient = quotientOf(written.text(), suspect.experiment);
  if (quotient && !quotient->roundsUp) {
    replaceBy(whole(quotient->numeratorText, quotient->numerator),
              whole(quotient->denominatorText, quotient->denominator));
  } else if (written->is(Kind::Binary, ">>")) {
    const auto divisor = suspect.quantities.of("1 << " + asFactor(written[1].text()));
    if (divisor) replaceBy(unbracketed(written[0].text()), std::to_string(divisor->value));
  } else if (written->is(Kind::Call, "cdiv")) {
    roundUp(written[0], suspect, edits);
  } else if (!quotient && written->kind != Kind::Subscript) {
    for (std::size_t operand = 0; operand < written->operands.size(); ++operand)
      roundUp(written[operand], suspect, edits);
  }
}

/// Halves the longest axis until the block is legal. An axis that follows a size starts from the device's limit.
Dim3 smallerBlock(const Suspect& suspect, const std::array<bool, 3>& followsSize, std::uint64_t threads) {
  const DeviceProfile& device = *suspect.run.options.device;
  Dim3 block;
  for (int axis = 0; axis < 3; ++axis)
    block[axis] =
        std::min(followsSize[axis] ? device.maxBlock[axis] : suspect.launch.block[axis], device.maxBlock[axis]);
  while (block.volume() > threads) {
    const int longest = block.z >= std::max(block.x, block.y) ? 2 : block.y >= block.x ? 1 : 0;
    block[longest] = std::bit_floor(block[longest] - 1);
  }
  if (suspect.launch.block.x == suspect.launch.block.y && block.x > block.y) block.x = block.y;
  return block;
}

/// cover(…) of as many threads as the launch asks for now.
std::string coverOfThreads(const Suspect& suspect) {
  const std::vector<std::string> block = blockWords(suspect);
  const std::vector<Written> grid = axesOf(gridOf(suspect), suspect.experiment);
  std::vector<std::string> extent;
  for (std::size_t axis = 0; axis < suspect.rank(); ++axis) {
    const std::string threads = axis < block.size() ? block[axis] : "1";
    const std::string blocks = axis < grid.size() ? grid[axis].text() : "1";
    const auto covered = coveredBy(suspect, static_cast<int>(axis));
    extent.push_back(covered ? covered->words : blocks == "1" ? threads : asFactor(blocks) + " * " + asFactor(threads));
  }
  return "cover(" + joined(extent, ", ") + ")";
}

/// Whether `holds` is true of each buffer's elements after the edits and before them.
template <class Relation>
bool everyBuffer(const Suspect& suspect, const TextEdits& edits, Relation holds) {
  Source edited = suspect.source;
  edited.text = applyEdits(edited.text, edits);
  return std::ranges::equal(evaluateExperiment(edited).buffers, suspect.experiment.buffers, holds, &Array::elements,
                            &Array::elements);
}

/// Nothing unless the tuple has an x and a y of its own.
TextEdits swappedAxes(Written tuple, const Suspect& suspect) {
  const std::vector<Written> axes = axesOf(tuple, suspect.experiment);
  if (axes.size() < 2 || axes[0].text() == axes[1].text()) return {};
  return {{axes[0]->span, axes[1].text()}, {axes[1]->span, axes[0].text()}};
}

}  // namespace

Proposals roundGridUp(const Suspect& suspect) {
  if (!suspect.hasBadOutcome() && !suspect.has(FindingKind::TruncatedGrid) && suspect.launch.grid.volume() != 0 &&
      !suspect.has(FindingKind::UninitializedRead))
    return {};
  // Where a constant holds the division, all that use it follow; if they must not, the launch alone changes.
  Proposals proposals;
  for (const bool atDefinition : {true, false}) {
    TextEdits edits;
    for (const Written axis : axesOf(gridOf(suspect), suspect.experiment))
      roundUp(atDefinition ? definitionOf(axis, suspect.experiment) : axis, suspect, edits);
    const bool changesData = suspect.launch.usesCover && !everyBuffer(suspect, edits, std::equal_to());
    if (!changesData) proposals.push_back({"Round the grid up", edits});
  }
  return proposals;
}

Proposals swapGridAndBlock(const Suspect& suspect) {
  const Launch& launch = suspect.launch;
  if (launch.usesCover || checkLaunch(*suspect.run.options.device, launch.block, launch.grid)) return {};
  const bool isWrittenAsGrid = analyseGrid(launch.blockText, NameScope(suspect.experiment)).axes[0].has_value();
  if (suspect.has(FindingKind::InvalidLaunch)) {
    // <<<1, 3000>>> would run the other way round, but nobody meant that.
    if (!isWrittenAsGrid && launch.grid.volume() < 32 && mayTellThreadsApart(suspect)) return {};
  } else {
    // Blocks of one thread hide every fault that lies between the threads of a block.
    const bool hidesFaults = launch.grid.volume() == 1 && mayTellThreadsApart(suspect);
    if (!suspect.hasMisindexing() || hidesFaults || (!isWrittenAsGrid && !suspect.hasDemands())) return {};
  }
  return {{"Swap the grid and the block",
           {{suspect.directive.grid.span, launch.blockText}, {suspect.directive.block.span, launch.gridText}}}};
}

Proposals shrinkBlock(const Suspect& suspect) {
  if (!suspect.has(FindingKind::InvalidLaunch) || suspect.launch.block.volume() == 0) return {};
  const std::vector<std::string> words = blockWords(suspect);
  std::array<bool, 3> followsSize{};
  for (std::size_t axis = 0; axis < words.size(); ++axis) {
    const auto threads = suspect.quantities.of(words[axis]);
    const auto isIt = [&](const Quantity& size) { return threads && !size.isFixed() && size.equals(*threads); };
    for (std::size_t array = 0; array < suspect.experiment.buffers.size(); ++array)
      followsSize[axis] = followsSize[axis] || std::ranges::any_of(suspect.quantities.shapeOf(array), isIt);
  }
  const bool isChosen = std::ranges::count(followsSize, true) == 0 && suspect.launch.grid.volume() > 1;

  Proposals proposals;
  for (const std::uint64_t threads : {1024, 256, 128, 64}) {
    // The last two are for __launch_bounds__ and shared memory, which refuse a block that the device would take.
    const bool isWorthTrying =
        isBlockRefused(suspect) ? isChosen || threads <= 256 : threads < suspect.launch.block.volume();
    if (!isWorthTrying) continue;
    const Dim3 block = smallerBlock(suspect, followsSize, threads);
    const std::string what = fmt::format("Launch blocks of {} threads", sizeText(block));
    const TextEdit cover{suspect.directive.grid.span,
                         suspect.launch.usesCover ? suspect.launch.gridText : coverOfThreads(suspect)};
    // A buffer with an element for each block may grow, but the data must not shrink with the block.
    TextEdits named = setBlock(suspect.source.text, suspect.launchIndex, cudaText(block));
    if (std::ranges::count(followsSize, true) == 0 && everyBuffer(suspect, named, std::greater_equal())) {
      // Without a quotient, the same grid of smaller blocks would silently do less.
      if (suspect.launch.extent) proposals.push_back({what, named});
      named.push_back(cover);
      if (suspect.launch.extent || suspect.hasDemands()) proposals.push_back({what, named});
    }
    proposals.push_back({what + ", as many as it takes", {cover, {suspect.directive.block.span, cudaText(block)}}});
  }
  return proposals;
}

Proposals swapLaunchAxes(const Suspect& suspect) {
  if (!suspect.hasMisindexing() && !suspect.has(FindingKind::InvalidLaunch)) return {};
  const TextEdits grid = swappedAxes(gridOf(suspect), suspect);
  const TextEdits block = swappedAxes(blockOf(suspect), suspect);
  TextEdits both = grid;
  both.insert(both.end(), block.begin(), block.end());
  Proposals proposals{{"Swap x and y in the grid", grid}, {"Swap x and y in the block", block}};

  const auto& quotients = suspect.experiment.grids[suspect.launchIndex].axes;
  if (!grid.empty() && quotients[0] && quotients[1] && quotients[0]->denominator != quotients[1]->denominator) {
    TextEdits extents = grid;
    for (int axis = 0; axis < 2; ++axis)
      extents[axis].replacement = fmt::format("cdiv({}, {})", unbracketed(quotients[1 - axis]->numeratorText),
                                              unbracketed(quotients[axis]->denominatorText));
    proposals.insert(proposals.begin(), {"Swap x and y in the grid", extents});
  }
  proposals.push_back({"Swap x and y in the launch", both});
  return proposals;
}

Proposals coverBuffer(const Suspect& suspect) {
  // A kernel that strides by the grid should be right for any grid.
  if (!suspect.hasBadOutcome() || suspect.kernel.code().has(suspect.kernel.body(), "gridDim")) return {};
  std::vector<std::size_t> buffers = suspect.faultyBuffers();
  for (const Argument& argument : suspect.launch.arguments)
    if (argument.array && buffers.size() < 2 && std::ranges::count(buffers, *argument.array) == 0)
      buffers.push_back(*argument.array);
  Proposals proposals;
  for (const std::size_t array : buffers) {
    for (const std::vector<Quantity>& extent : suspect.quantities.extentsOf(array, suspect.rank())) {
      std::vector<std::string> words;
      bool needsMore = false;
      for (const Quantity& size : extent) {
        const int axis = static_cast<int>(words.size());
        needsMore = needsMore || std::cmp_greater(size.value, suspect.launch.grid[axis] * suspect.launch.block[axis]);
        words.push_back(size.words);
      }
      if (needsMore)
        proposals.push_back({"Cover all of " + suspect.experiment.buffers[array].name + " with the grid",
                             {{suspect.directive.grid.span, "cover(" + joined(words, ", ") + ")"}}});
    }
  }
  return proposals;
}

}  // namespace gridlens::advice
