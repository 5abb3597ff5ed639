#pragma once

#include "core/queries/explain.hpp"
#include "core/queries/explain/python_reader.hpp"

namespace gridlens::explaining {

/// Explains a Numba or Triton kernel from its text, since a script's kernels cannot be compiled again with notes.
/// The passes of loops and the places in tiles are found by trying: a formula is told only if exactly one choice of
/// them leads to the element that the thread really touched.
class PythonDerivation {
 public:
  explicit PythonDerivation(const LaunchPlan& plan);

  /// "[y, x] = [3, 5], where y = …". With no formula to tell, the element's number.
  std::string index(std::size_t launch, ThreadId thread, int line, std::size_t array, std::int64_t element);
  /// Why a thread touched nothing, if the text shows it.
  std::optional<FailedGuard> refusal(std::size_t launch, ThreadId thread) const;

 private:
  /// `header` is the number of its `def`.
  PythonFunction functionAt(std::size_t header, std::size_t launch) const;

  const LaunchPlan& m_plan;
  std::vector<PythonStatement> m_statements;
  std::int64_t m_triesLeft = 4'000'000;  // Terms that may be worked out, for all accesses together.
};

}  // namespace gridlens::explaining
