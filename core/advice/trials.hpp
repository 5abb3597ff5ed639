#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <tuple>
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
  std::optional<Setting> size;
  bool isUnoptimised = false;
  std::optional<Tuples> tuples;
};

/// Runs variants of an experiment. The larger that is, the fewer it gets; the clock plays no part, so advice is the
/// same on every machine.
class Trials {
 public:
  /// Nobody asked for hints, so they may cost far less than a fix.
  enum class Purpose { Hints, Fix };

  Trials(const Run& run, Source source, Purpose purpose, std::stop_token stop);

  /// The source's text and, for a bare kernel, the directives that it was run with, whatever an edit would suggest.
  const std::string& original() const { return m_source.text; }
  Source sourceOf(const Variant& variant) const;

  // Both give nothing if the variant cannot run, and throw Cancelled.
  std::optional<Run> run(const Variant& variant) const;
  /// Each is run once. A new text or new tuples give nothing when the trials are used up.
  std::optional<Findings> findingsOf(const Variant& variant);

 private:
  const Run& m_run;
  Source m_source;
  Purpose m_purpose;
  std::stop_token m_stop;
  RunOptions m_options;
  std::size_t m_allowed = 0;
  std::map<std::string, std::map<std::string, std::optional<Findings>>> m_known;  // By change, then by size and code.
};

}  // namespace gridlens::advice
