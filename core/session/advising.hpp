#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/model/run.hpp"
#include "core/model/setting.hpp"
#include "core/session/session.hpp"

namespace gridlens::session {

// These throw Error or Cancelled.

/// What `gridlens sweep` says. With nothing to vary, it tries the sizes around the source's own.
Answer sweepReport(const Source& source, const RunOptions& options, const std::vector<std::string>& varied,
                   Format format, const Progress& progress);

/// What `gridlens fix` says.
struct FixReport {
  std::string diff;  // Empty without a fix.
  std::string account;
  bool passed = true;  // There is a fix, or nothing to fix.
};

/// With `writes`, the fix goes into the source's file.
FixReport fixReport(const Source& source, const RunOptions& options, bool writes, TextStyle style,
                    const Progress& progress = {});

/// An edit that was tried, and ran clean.
struct FixOffer {
  std::string text;  // The whole source after it.
  std::string diff;
  std::vector<std::string> steps;
  std::string evidence;
  bool isCleanAtAllSizes = true;
};

/// A size near the source's own, at which it fails.
struct FailingSize {
  std::vector<Setting> settings;
  std::string name;     // "n = 1025"
  std::string verdict;  // "passes at n = 1024, fails at n = 1025"
  Finding finding;
};

/// At most one of the two.
struct Advice {
  std::optional<FixOffer> fix;
  std::optional<FailingSize> failingSize;
};

/// What is worth offering unasked after this run of the source. No host code runs for it.
Advice advise(const Source& source, const Run& run, const std::stop_token& stop);

/// The text with these settings written into it.
std::string textWith(std::string text, std::span<const Setting> settings);

}  // namespace gridlens::session
