#pragma once

#include "core/model/hosted_run.hpp"

namespace gridlens::gui {

/// A finished run of host code and the text that it came from.
struct HostedResult {
  Source source;
  std::shared_ptr<const HostedRun> hosted;  // Null for none.
};

/// One launch's findings, with what else the host code's run has to tell.
struct CaptureReport {
  Run run;  // Its findings are in the order of their severity.
  /// For each finding, the capture that shows it, if that is another.
  std::vector<std::optional<std::size_t>> elsewhere;
};

/// `shown` is the run of that capture, perhaps with other tuples.
CaptureReport reportOf(const HostedRun& hosted, std::size_t capture, const Run& shown);

}  // namespace gridlens::gui
