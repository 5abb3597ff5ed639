#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/advice/sweep/axis.hpp"
#include "core/model/run.hpp"

namespace gridlens::advice {

using Findings = std::vector<Finding>;

/// Another grid and block for one launch, which need not be in the text.
struct Tuples {
  std::size_t launch = 0;
  Dim3 grid;
  Dim3 block;
};

/// An experiment with something changed.
struct Variant {
  std::string text;
  std::vector<Setting> sizes;
  bool isThorough = false;  // See RunOptions.
  std::optional<Tuples> tuples;
  std::optional<Box> region;  // Only these blocks run.
  /// With made-up inputs and no `expect`. Inputs that are all 1 or all positive let a wrong kernel look right.
  bool hasOtherData = false;

  Variant with(std::string other) const;
};

/// The threads or the elements of the largest array, whichever are more.
Count workOf(const std::vector<Launch>& launches, const std::vector<Array>& arrays);

/// Runs variants of an experiment. The larger that is, the fewer it gets; the clock plays no part, so advice is the
/// same on every machine.
class Trials {
 public:
  /// Nobody asked for hints, so they may cost far less than a fix.
  enum class Purpose { Hints, Fix };

  Trials(const Run& run, Source source, Purpose purpose, std::stop_token stop, Progress progress = {});

  /// The source's text and, for a bare kernel, the directives that it was run with, whatever an edit would suggest.
  const std::string& original() const { return m_source.text; }
  Source sourceOf(const Variant& variant) const;
  /// Whether only a few trials for hints, or none, can have the run's own size.
  bool isLarge() const;

  // Both give nothing if the variant cannot run, and throw Cancelled.
  std::optional<Run> run(const Variant& variant) const;
  /// Each is run once. It gives nothing when the trials are used up.
  std::optional<Findings> findingsOf(const Variant& variant);

 private:
  bool pay(const Variant& variant);

  const Run& m_run;
  Source m_source;
  Purpose m_purpose;
  std::stop_token m_stop;
  Progress m_progress;
  mutable std::uint64_t m_started = 0;
  RunOptions m_options;
  Count m_work = 0;      // Of the whole run.
  Count m_workLeft = 0;  // For hints.
  std::size_t m_allowed = 0;
  std::map<std::string, std::map<std::string, std::optional<Findings>>> m_known;  // By change, then by how it is run.
};

}  // namespace gridlens::advice
