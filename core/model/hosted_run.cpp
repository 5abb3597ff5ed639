#include "core/model/hosted_run.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridlens {

const Capture& HostedRun::pick(std::optional<std::size_t> launch) const {
  const std::string& file = summary.plan->file;
  if (captures.empty()) throw Error("the host code launched no kernel of its own", file);
  if (!launch) {
    return *std::ranges::min_element(captures, {}, [](const Capture& capture) {
      return std::pair(!capture.run.hasErrors(), capture.run.findings.empty());
    });
  }
  const auto found = std::ranges::find(captures, *launch, &Capture::launch);
  if (found != captures.end()) return *found;
  throw Error(
      fmt::format("there is no launch {}; the host code made {}, counted from 0", *launch, summary.launches.size()),
      file);
}

Source sourceOf(const Run& captured, Source source) {
  source.text = captured.plan->source;
  source.captured = captured.plan;
  return source;
}

}  // namespace gridlens
