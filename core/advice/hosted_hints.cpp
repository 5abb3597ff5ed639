#include "core/advice/hosted_hints.hpp"

#include <algorithm>

#include "core/advice/hints.hpp"
#include "core/advice/lost_elements.hpp"

namespace gridlens {

void addHints(HostedRun& hosted, const Source& source, const std::stop_token& stop, const Progress& progress) {
  constexpr std::size_t kMostInquiries = 4;  // Each compiles and runs the kernel several times.
  addLostElements(hosted, source, stop);
  const auto& launches = hosted.summary.plan->launches;
  std::size_t inquiries = 0;
  for (Capture& capture : hosted.captures) {
    const auto isSame = [&](const Finding& own, const Finding& listed) {
      // The lines of a called function's file are counted otherwise in the launch's own plan.
      const bool isApart = (listed.file ? listed.file->name : source.file) != capture.run.plan->file && !own.file;
      const auto key = [&](const Finding& each) {
        return (isApart ? keyOf(each).onAnyLine() : keyOf(each)).inAnyLaunch();
      };
      return key(own) == key(listed) &&
             (!listed.launch || launches[*listed.launch].kernel == launches[capture.launch].kernel);
    };
    const auto lacksHint = [&](const Finding& own) {
      return own.severity != Severity::Note && std::ranges::any_of(hosted.summary.findings, [&](const Finding& listed) {
               return listed.hint.empty() && isSame(own, listed);
             });
    };
    if (std::ranges::none_of(capture.run.findings, lacksHint)) continue;
    if (inquiries++ == kMostInquiries) return;
    Run hinted = withoutHostFindings(capture.run);
    addHints(hinted, sourceOf(capture.run, source), stop, progress);
    for (const Finding& own : hinted.findings) {
      for (Finding& kept : capture.run.findings)
        if (keyOf(kept) == keyOf(own)) kept.hint = own.hint;
      for (Finding& listed : hosted.summary.findings)
        if (listed.hint.empty() && isSame(own, listed)) listed.hint = own.hint;
    }
  }
}

}  // namespace gridlens
