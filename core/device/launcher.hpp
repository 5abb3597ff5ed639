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
  /// A mistake in the text of a launch is reported once, and after this once more.
  void forgetSites() { m_sitesRead.clear(); }

 private:
  std::vector<Finding> checkText(const Call& call, const LaunchPlan& plan);

  Source m_source;
  std::set<std::pair<const OtherFile*, int>> m_sitesRead;  // Of the launches whose text has been checked.
  LaunchCache m_cache;
  RepeatedLaunches m_repeats;
};

}  // namespace gridlens::hosted
