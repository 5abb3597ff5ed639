#include "app/gui/window/adviser.hpp"

#include <algorithm>

#include "app/gui/document/document.hpp"
#include "app/gui/document/runner.hpp"
#include "app/gui/panels/findings_list.hpp"
#include "app/gui/panels/fix_dialog.hpp"
#include "app/gui/panels/notices.hpp"
#include "app/gui/views/wording.hpp"
#include "core/languages/frontend.hpp"
#include "core/report/sweep_report.hpp"

namespace gridlens::gui {
namespace {

// Dozens of runs as slow as this would keep every core busy for a minute that the user did not ask for.
constexpr double kSlowestRunSeconds = 1;

}  // namespace

Adviser::Adviser(Document& document, Runner& runner, FindingsList* findings, Notices* notices)
    : m_document(document), m_findings(findings), m_notices(notices) {
  connect(&runner, &Runner::hinted, this, &Adviser::advise);
  connect(&runner, &Runner::runningChanged, this, [this, &runner] {
    if (runner.isRunning()) withdraw();
  });
  connect(&document, &Document::edited, this, &Adviser::withdraw);
}

void Adviser::withdraw() {
  m_job.cancel();
  m_findings->withdrawOffer();
  if (m_preview) m_preview->reject();
}

void Adviser::advise(const Result& result) {
  const Run& run = *result.run;
  // Trials would run the user's host code, which happens only on request.
  if (result.source.captured || frontendOf(result.source).hostCodeOf(result.source) != HostCode::None) return;
  if (run.partial || run.backend != Backend::Cpu || run.executeSeconds > kSlowestRunSeconds) return;
  m_job.submit([this, result](const std::stop_token& stop) -> LatestJob::Delivery {
    if (auto fix = findFix(*result.run, result.source, stop)) {
      return [this, fix = std::move(*fix)] {
        m_findings->offer("Fix…", qs(fix.steps.front()) + " Shows the change first.", [this, fix] { preview(fix); });
      };
    }
    if (result.run->hasErrors()) return {};
    BoundaryCheck check = checkBoundaries(result.source, result.run->options, stop);
    if (!check.nearestPass) return {};
    return [this, check = std::move(check)] {
      const std::vector<Setting> settings = check.failure->settings;
      const auto& findings = check.failure->run->findings;
      m_findings->showOtherSize(qs(verdictText(check)), *std::ranges::max_element(findings, {}, &Finding::severity));
      m_findings->offer("Load " + qs(toString(settings)), "Writes that size into the directives.",
                        [this, settings] { load(settings); });
      emit failedAtOtherSize();
    };
  });
}

void Adviser::preview(const Fix& fix) {
  m_preview = new FixDialog(fix, m_document.text(), m_findings);
  m_preview->setAttribute(Qt::WA_DeleteOnClose);
  connect(m_preview, &QDialog::accepted, this, [this, fixed = fix.text] {
    m_preview = nullptr;
    m_notices->attempt([&] {
      m_document.rewriteUnchecked([&](std::string_view text) { return TextEdits{{{0, text.size()}, fixed}}; });
    });
  });
  m_preview->open();
}

void Adviser::load(const std::vector<Setting>& settings) {
  m_notices->attempt([&] {
    m_document.rewriteUnchecked([&](std::string_view text) {
      return TextEdits{{{0, text.size()}, writeSettings(std::string(text), settings)}};
    });
    Source flags = m_document.flags();
    const auto isLoaded = [&](std::string_view flag) {
      return std::ranges::count(settings, trimmed(flag.substr(0, flag.find('='))), &Setting::name) != 0;
    };
    if (std::erase_if(flags.settings, isLoaded) > 0) m_document.setFlags(std::move(flags));
  });
}

}  // namespace gridlens::gui
