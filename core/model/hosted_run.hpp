#pragma once

#include <optional>
#include <vector>

#include "core/model/host_calls.hpp"
#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens {

/// One launch of the host code's, with the memory that it started from.
struct Capture {
  std::size_t launch = 0;  // An index into the summary's launches.
  Run run;                 // Of an ordinary plan with that one launch.
};

struct HostedRun {
  /// All launches, findings and output, and the buffers' last contents. Its plan is for reports, and cannot be run.
  Run summary;
  /// The first sixteen launches, the last and each finding's first, as far as the memory budget allows. Rising.
  std::vector<Capture> captures;
  HostCalls calls;

  /// That launch, or else the first with an error, with another finding, or of all. Throws an Error if it was not kept.
  const Capture& pick(std::optional<std::size_t> launch) const;
};

/// The source with which makePlan, explain and addHints speak of this captured launch, and run no host code.
/// Its file and text are those that the kernel stands in.
Source sourceOf(std::shared_ptr<const LaunchPlan> captured, Source source);
inline Source sourceOf(const Run& captured, Source source) { return sourceOf(captured.plan, std::move(source)); }

}  // namespace gridlens
