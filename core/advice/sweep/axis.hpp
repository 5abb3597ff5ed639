#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/directives/experiment.hpp"
#include "core/model/setting.hpp"

namespace gridlens {

inline constexpr std::size_t kMaxSweepCases = 1 << 20;

/// What a sweep varies: a constant of the directives or, where none has that name, `block` or `block.x`, `.y`, `.z`.
struct SweepAxis {
  std::string name;
  std::vector<Value> values;  // Distinct, the smallest first.
  bool isBlock = false;

  bool operator==(const SweepAxis&) const = default;
};

/// Reads "n=1..4096", "n=0..1000:50", "n=32..1024:*2", "block=8x8,16x16", or several such parts with commas between
/// them. The numbers are expressions. Throws an Error that names the fault.
SweepAxis parseSweepAxis(std::string_view text, const Experiment& experiment);

bool canVaryBlock(const Experiment& experiment);

/// A number, or the threads of a tuple.
double magnitudeOf(const Value& value);
/// "1000" or "16x8"
std::string sweepValueText(const Value& value);
/// "n = 1000, block = 16x8"
std::string toString(std::span<const Setting> settings);
/// "n = 999, 1001 and 1024; m = 7"
std::string listedByName(std::span<const Setting> settings);

/// The source as it runs with these settings. Throws Error.
Source withSettings(Source source, std::span<const Setting> settings);
/// The text with these settings written into it. Throws Error.
std::string writeSettings(std::string text, std::span<const Setting> settings);

/// A bare kernel with its proposed directives below it, so that edits and settings cannot change the proposal. Any
/// other source stays as it is. Throws Cancelled, or an Error if host code makes the launches.
Source withDirectives(Source source, const std::stop_token& stop = {});

}  // namespace gridlens
