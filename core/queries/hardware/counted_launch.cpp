#include "core/queries/hardware/counted_launch.hpp"

namespace gridlens {

std::vector<CountedLaunch> countLaunches(const Run& run) {
  const auto shared = std::make_shared<const Run>(run);
  std::vector<CountedLaunch> launches;
  for (LaunchTraffic& traffic : countTraffic(run))
    launches.push_back({shared, launches.size(), launches.size(), std::move(traffic)});
  return launches;
}

std::vector<CountedLaunch> countLaunches(const HostedRun& hosted) {
  std::vector<CountedLaunch> launches;
  for (const Capture& capture : hosted.captures)
    launches.emplace_back(countLaunches(capture.run).front()).number = capture.launch;
  return launches;
}

}  // namespace gridlens
