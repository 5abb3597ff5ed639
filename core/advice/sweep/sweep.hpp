#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "core/advice/sweep/axis.hpp"
#include "core/model/run.hpp"

namespace gridlens {

/// How one case of a sweep fared.
struct Outcome {
  enum class State : std::uint8_t { Waiting, Passed, Warned, Failed, CannotRun };

  State state = State::Waiting;
  std::optional<FindingKind> kind;  // Of its first error, else of its first warning.

  bool fails() const { return state == State::Failed || state == State::CannotRun; }
  bool operator==(const Outcome&) const = default;
};

/// One case in full.
struct SweepCase {
  std::vector<Setting> settings;
  std::optional<Run> run;  // With hints.
  std::string error;       // Why there is no run, such as a negative size.
};

/// The cases first to last, which differ only along the first axis.
struct CaseRun {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// Every combination of one or two axes. The first axis runs fastest.
struct Sweep {
  /// No case has run yet. Throws an Error for too many axes or cases.
  explicit Sweep(std::vector<SweepAxis> varied);

  std::vector<SweepAxis> axes;
  std::vector<Outcome> outcomes;
  std::optional<SweepCase> smallest;  // Set when a sweep with a failing case has ended.

  std::size_t columns() const { return axes.front().values.size(); }
  std::size_t rows() const { return outcomes.size() / columns(); }
  std::vector<Setting> settingsOf(std::size_t index) const;
  std::size_t tried() const;
  std::size_t failures() const;
  std::vector<CaseRun> failingRuns() const;
  /// With two axes, the one whose values have the smallest product.
  std::optional<std::size_t> smallestFailing() const;
};

/// Reads each of `varied` with parseSweepAxis. Throws Error or Cancelled.
Sweep planSweep(const Source& source, const std::vector<std::string>& varied, const std::stop_token& stop = {});

/// Called as each case ends, from any thread but never from two at once.
using CaseListener = std::function<void(std::size_t index, Outcome outcome)>;

/// Runs the cases side by side on `options.jobs` cores; the result does not depend on how many.
/// A value that the directives cannot take is a failing case. Throws Cancelled, or an Error if
/// the source does not compile or a case cannot be run faithfully.
Sweep runSweep(const Source& source, Sweep sweep, const RunOptions& options = {}, const std::stop_token& stop = {},
               const CaseListener& listener = {});

/// Throws Cancelled, or an Error as runSweep does.
SweepCase runCase(const Source& source, std::vector<Setting> settings, const RunOptions& options,
                  const std::stop_token& stop = {});

}  // namespace gridlens
