#pragma once

#include <stop_token>

#include "core/device/channel.hpp"
#include "core/device/record.hpp"
#include "core/languages/host.hpp"

namespace gridlens::hosted {

/// What the parts of the device share for one run of the host code.
struct DeviceParts {
  const Host& host;
  Channel& channel;
  Allocations& memory;
  Record& record;
  const RunOptions& options;
  std::stop_token stop;

  bool isCpp() const { return host.plan.traits().isCpp; }
  std::optional<CallText> callAt(const Site& site, std::string_view prefix) const {
    return host.callAt ? host.callAt(site(), prefix) : std::nullopt;
  }
};

/// What serving a request takes.
struct Call : DeviceParts {
  const Request& request;
  Site line;

  /// Never null, so that a finding can name it in the plan of a kernel that stands elsewhere.
  std::shared_ptr<const OtherFile> fileOfCall() const {
    return line.file ? line.file : std::make_shared<const OtherFile>(OtherFile{host.plan.file, host.plan.source});
  }
};

/// The host code's mistake, which also fails its call.
struct BadCall : CallFailed {
  explicit BadCall(Finding finding, ErrorCode code = ErrorCode::InvalidValue)
      : CallFailed(code, finding.message), finding(std::move(finding)) {}
  Finding finding;
};

}  // namespace gridlens::hosted
