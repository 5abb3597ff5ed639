#include "app/gui/window/adviser.hpp"

#include <algorithm>

#include "app/gui/document/document.hpp"
#include "app/gui/document/runner.hpp"
#include "app/gui/panels/findings_list.hpp"
#include "app/gui/panels/fix_dialog.hpp"
#include "app/gui/panels/notices.hpp"
#include "app/gui/views/wording.hpp"
#include "core/base/text_edit.hpp"

namespace gridlens::gui {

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
  m_job.submit([this, result](const std::stop_token& stop) -> LatestJob::Delivery {
    return [this, advice = session::advise(result.source, *result.run, stop)] { offer(advice); };
  });
}

void Adviser::offer(const session::Advice& advice) {
  if (const auto& fix = advice.fix)
    m_findings->offer(FindingsList::Offer::Help, "Fix…", qs(fix->steps.front()) + " Shows the change first.",
                      [this, fix] { preview(*fix); });
  if (const auto& size = advice.failingSize) {
    m_findings->showOtherSize(qs(size->verdict), size->finding);
    m_findings->offer(FindingsList::Offer::Plain, "Load " + qs(size->name), "Writes that size into the directives.",
                      [this, size] { load(size->settings); });
  }
}

void Adviser::preview(const session::FixOffer& fix) {
  m_preview = new FixDialog(fix, m_findings);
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
      return TextEdits{{{0, text.size()}, session::textWith(std::string(text), settings)}};
    });
    Source flags = m_document.flags();
    const auto isLoaded = [&](std::string_view flag) {
      return std::ranges::count(settings, trimmed(flag.substr(0, flag.find('='))), &Setting::name) != 0;
    };
    if (std::erase_if(flags.settings, isLoaded) > 0) m_document.setFlags(std::move(flags));
  });
}

}  // namespace gridlens::gui
