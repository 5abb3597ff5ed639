#pragma once

#include <functional>

#include "core/device/channel.hpp"
#include "core/device/record.hpp"

namespace gridlens::hosted {

/// What serving a request takes.
struct Call {
  const Request& request;
  Channel& channel;
  Allocations& memory;
  Record& record;
  std::function<int()> line;  // Finding it may start a process.

  /// Records the host code's mistake, and fails the call.
  [[noreturn]] void fail(Finding finding, ErrorCode code = ErrorCode::InvalidValue) const;
};

// The requests "copy", "set" and "free". They throw CallFailed.
void copyMemory(const Call& call);
void setMemory(const Call& call);
void freeMemory(const Call& call);

}  // namespace gridlens::hosted
