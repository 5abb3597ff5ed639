#include "core/queries/hardware/counted_launch.hpp"

#include "core/queries/hardware/divergence.hpp"

namespace gridlens {

std::vector<CountedLaunch> countLaunches(const Run& run, const Source& source, const std::stop_token& stop) {
  const auto shared = std::make_shared<const Run>(run);
  std::vector<CountedLaunch> launches;
  std::vector<Divergence> divergence = countDivergence(run, source, {}, stop);
  for (LaunchTraffic& traffic : countTraffic(run, {}, stop))
    launches.push_back(
        {shared, launches.size(), launches.size(), std::move(traffic), std::move(divergence[launches.size()])});
  return launches;
}

std::vector<CountedLaunch> countLaunches(const HostedRun& hosted, const Source& source, const std::stop_token& stop) {
  std::vector<CountedLaunch> launches;
  for (const Capture& capture : hosted.captures)
    launches.emplace_back(countLaunches(capture.run, sourceOf(capture.run, source), stop).front()).number =
        capture.launch;
  return launches;
}

}  // namespace gridlens
