#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "core/directives/experiment.hpp"
#include "core/model/run.hpp"

namespace gridlens::advice {

/// What became of a run's findings when one thing was changed. A trial that could not run to its end shows nothing.
class Trial {
 public:
  Trial(const Run& original, std::optional<std::vector<Finding>> findings, TextEdits edits = {})
      : m_original(&original), m_findings(std::move(findings)), m_edits(std::move(edits)) {}

  /// None if only the tuples were changed.
  const TextEdits& edits() const { return m_edits; }

  bool ran() const { return m_findings.has_value(); }
  bool removes(const Finding& finding) const;
  /// It removes the finding, and brings in no other and makes none worse.
  bool mends(const Finding& finding) const;
  /// Not even a note is left.
  bool isClean() const { return m_findings && m_findings->empty(); }

 private:
  const Run* m_original;
  std::optional<std::vector<Finding>> m_findings;
  TextEdits m_edits;
};

/// Runs an experiment again with a suspected cause put right. The larger the experiment, the fewer trials it gets;
/// the clock plays no part, so hints are the same on every machine.
class Trials {
 public:
  Trials(const Run& run, Source source, std::stop_token stop);

  // Both throw Cancelled.
  Trial withTuples(std::size_t launch, const Dim3& grid, const Dim3& block);
  /// The edits must keep every line's number.
  Trial withEdits(const TextEdits& edits);

  /// The last trial asked for since this was last called.
  std::optional<Trial> takeLatest() { return std::exchange(m_latest, std::nullopt); }

 private:
  using PlanMaker = std::function<std::shared_ptr<const LaunchPlan>()>;

  Trial attempt(const std::string& change, const Source& source, const PlanMaker& makeChangedPlan,
                const TextEdits& edits = {});

  const Run& m_run;
  Source m_source;
  std::stop_token m_stop;
  std::size_t m_allowed;
  std::map<std::string, Trial> m_done;
  std::optional<Trial> m_latest;
};

}  // namespace gridlens::advice
