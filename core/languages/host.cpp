#include "core/languages/host.hpp"

#include <algorithm>

namespace gridlens {

void concludeCapture(Run& run) {
  using enum FindingKind;
  // Host code makes no promise that a launch fills its buffer.
  for (Finding& finding : run.findings)
    if (finding.kind == Unwritten) finding.severity = Severity::Warning;
  if (!run.plan->isLibrary) return;
  // A library's kernels synchronise in ways of their own, and read scratch memory that they then ignore.
  // CuPy's operations read only their operands, so they do show what a user's kernel has left unwritten.
  std::erase_if(run.findings, [&](const Finding& finding) {
    const bool isOfOperand =
        run.plan->traits().isPython && finding.array && run.plan->arrays[*finding.array].kind == ArrayKind::Buffer;
    return finding.kind == Race || finding.kind == RedundantWrite || finding.kind == BarrierDivergence ||
           finding.kind == RowOverrun || (finding.kind == UninitializedRead && !isOfOperand);
  });
  // The operation may only copy or drop such a value.
  for (Finding& finding : run.findings)
    if (finding.kind == UninitializedRead) finding.severity = std::min(finding.severity, Severity::Warning);
}

}  // namespace gridlens
