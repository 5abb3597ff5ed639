#pragma once

#include <functional>
#include <string>

#include "core/model/hosted_run.hpp"

namespace gridlens {

/// Answers the two requests of host code's that are not for the device itself.
struct Attendant {
  struct Wishes {
    bool view = false;
    bool colour = false;
  };

  /// Gets all that has happened since its last call.
  std::function<std::string(HostedRun, Wishes)> report;
  std::function<std::string(std::string_view request)> view;
  /// Hears of the first launch, and whenever it changes whether an error waits to be reported.
  std::function<void()> noteLaunch;
  std::function<void(bool)> noteWaitingError;
};

/// Plays the device for the Python that started this process, over standard input and output, until that input ends.
/// Each line of the file `interrupts` is the number of a request to cut short, counted from 1. Gives what has not been
/// reported by then, as when Python is killed.
HostedRun serveParent(const Source& source, RunOptions options, const std::string& interrupts,
                      const Attendant& attendant);

}  // namespace gridlens
