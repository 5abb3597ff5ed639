#pragma once

#include <set>

#include "core/device/call.hpp"
#include "core/device/repeated_launches.hpp"
#include "core/queries/judge/launch_cache.hpp"

namespace gridlens::hosted {

/// Judges the launches of one run of host code, and keeps between them whatever spares work.
class Launcher {
 public:
  explicit Launcher(Source source) : m_source(std::move(source)) {}

  /// Throws as runPlan does.
  Run judge(const Call& call, LaunchPlan captured, const Progress& progress);

 private:
  Source m_source;
  std::set<int> m_linesRead;  // Of the launches whose text has been checked.
  LaunchCache m_cache;
  RepeatedLaunches m_repeats;
};

}  // namespace gridlens::hosted
