#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens {

/// Whose value an element ended with.
struct Winner {
  std::size_t launch = 0;
  /// Empty where that cannot be told. On a GPU it is the lowest of the threads that stored this value.
  std::optional<ThreadId> thread;
  std::uint32_t writes = 0;  // In that launch.
};

struct ComparedElement {
  std::int64_t element = 0;
  bool differs = false;
  std::optional<Winner> onCpu;  // Empty if nothing wrote it.
  std::optional<Winner> onGpu;
};

/// An array whose values differ, or for which threads race.
struct ComparedArray {
  std::size_t array = 0;
  bool isRaced = false;
  ElementRange differing;
  double largestGap = 0;
  std::vector<ComparedElement> elements;  // The first that differ, then the first that are raced for.
};

struct BackendComparison {
  Run cpu;
  Run gpu;
  std::vector<ComparedArray> arrays;  // Empty if a run ended early.
  /// The findings, of kinds that both looked for, that the other lacks or has for other elements.
  std::vector<Finding> onlyOnCpu;
  std::vector<Finding> onlyOnGpu;
  std::vector<std::size_t> launchesPrintingOtherwise;

  bool agree() const;
};

inline constexpr std::size_t kUsualShownElements = 8;

/// Runs the source on both backends. Values are compared bit for bit, but NaN equals NaN. At most `shown` elements of
/// each array are traced to their writers. Throws Error or Cancelled.
BackendComparison compareBackends(const Source& source, const RunOptions& options, std::size_t shown,
                                  const std::stop_token& stop = {});

}  // namespace gridlens
