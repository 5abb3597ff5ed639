#include "app/gui/document/hosted_result.hpp"

#include <algorithm>
#include <set>

namespace gridlens::gui {
namespace {

auto identityOf(const Finding& finding, const std::string& kernel) {
  return std::pair(finding.launch ? kernel : "", keyOf(finding).inAnyLaunch());
}

}  // namespace

CaptureReport reportOf(const HostedRun& hosted, std::size_t capture, const Run& shown) {
  using Identity = decltype(identityOf({}, {}));
  std::map<Identity, std::size_t> homes;
  std::set<Identity> listed;
  for (std::size_t each = 0; each < hosted.captures.size(); ++each) {
    const Run& run = hosted.captures[each].run;
    for (const Finding& finding : run.findings) {
      const Identity identity = identityOf(finding, run.plan->launches[0].kernel);
      homes.try_emplace(identity, each);
      if (each == capture) listed.insert(identity);
    }
  }

  std::vector<std::pair<Finding, std::optional<std::size_t>>> rows;
  rows.reserve(shown.findings.size());
  for (const Finding& finding : shown.findings) rows.emplace_back(finding, std::nullopt);
  const LaunchPlan& whole = *hosted.summary.plan;
  const auto fileThatRan = std::make_shared<const OtherFile>(OtherFile{whole.file, whole.source});
  for (const Finding& finding : hosted.summary.findings) {
    const std::string kernel = finding.launch ? whole.launches[*finding.launch].kernel : "";
    const Identity identity = identityOf(finding, kernel);
    if (!listed.insert(identity).second) continue;
    // Its threads and elements are not those on screen.
    Finding row{.kind = finding.kind,
                .severity = finding.severity,
                .line = finding.line,
                .message = finding.message,
                .hint = finding.hint,
                .file = finding.file ? finding.file : fileThatRan};
    if (row.file->name == shown.plan->file) row.file = nullptr;
    if (finding.launch)
      row.message = "in launch " + std::to_string(*finding.launch + 1) + " (" + kernel + "), " + row.message;
    const auto home = homes.find(identity);
    rows.emplace_back(std::move(row), home == homes.end() ? std::nullopt : std::optional(home->second));
  }
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first.severity; });

  CaptureReport report{shown};
  report.run.findings.clear();
  for (auto& [finding, home] : rows) {
    report.run.findings.push_back(std::move(finding));
    report.elsewhere.push_back(home);
  }
  // The host's output has what the launch printed, but not what it prints with other tuples.
  if (shown.launches[0].printed == hosted.captures[capture].run.launches[0].printed) {
    report.run.host = hosted.summary.host;
    report.run.checks = hosted.summary.checks;
    report.run.unchecked = hosted.summary.unchecked;
  }
  return report;
}

}  // namespace gridlens::gui
