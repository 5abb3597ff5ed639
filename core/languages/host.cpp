#include "core/languages/host.hpp"

namespace gridlens {

void concludeCapture(Run& run) {
  using enum FindingKind;
  // Host code makes no promise that a launch fills its buffer.
  for (Finding& finding : run.findings)
    if (finding.kind == Unwritten) finding.severity = Severity::Warning;
  if (!run.plan->isLibrary) return;
  // A library's kernels synchronise in ways of their own, and read scratch memory that they then ignore.
  std::erase_if(run.findings, [](const Finding& finding) {
    return finding.kind == Race || finding.kind == RedundantWrite || finding.kind == BarrierDivergence ||
           finding.kind == UninitializedRead;
  });
}

}  // namespace gridlens
