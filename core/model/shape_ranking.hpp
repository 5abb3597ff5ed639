#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.hpp"

namespace gridlens {

/// How one launch fares with another block.
struct BlockShape {
  Dim3 block;
  Dim3 grid;
  std::string problem;    // Why it is not ranked: it does not compile or launch, or its run has an error.
  std::string differing;  // A buffer with no `expect` that ends up otherwise than with the present block.
  double idleShare = 0;
  double occupancy = 0;
  std::uint64_t sectors = 0;
  std::uint64_t wavefronts = 0;
  /// Busy share × occupancy × the least traffic of any shape over this one's. It orders shapes and predicts no time.
  double score = 0;
  std::optional<double> measuredSeconds;  // Of the launch, where it has been timed on a GPU.

  bool works() const { return problem.empty(); }
  std::uint64_t traffic() const { return sectors + wavefronts; }
};

enum class ShapeCriterion { Score, Idle, Occupancy, Traffic, Measured };

struct ShapeRanking {
  std::size_t launch = 0;
  Dim3 present;
  std::vector<BlockShape> shapes;  // By height, then by width.
  bool isSampled = false;          // Only the first blocks of each shape ran, and their traffic is scaled up.

  /// Indices into `shapes` of those that have a value by this criterion, best first.
  std::vector<std::size_t> order(ShapeCriterion criterion) const;
  /// One more than the number of shapes that are better; 0 if it has no value.
  std::size_t rank(std::size_t shape, ShapeCriterion criterion) const;
};

/// Larger is better. Nothing for a shape that does not work, or was not timed.
std::optional<double> meritOf(const BlockShape& shape, ShapeCriterion criterion);

}  // namespace gridlens
