#include "app/gui/panels/report_tabs.hpp"

#include <QEvent>
#include <QPlainTextEdit>
#include <QStackedWidget>
#include <QTabBar>
#include <algorithm>

#include "app/gui/panels/findings_list.hpp"
#include "app/gui/panels/printout_view.hpp"
#include "app/gui/views/controls/badge.hpp"
#include "app/gui/views/wording.hpp"
#include "core/session/printing.hpp"

namespace gridlens::gui {
namespace {

// Laying out more would stall the window.
constexpr std::size_t kMostBytesShown = 100'000;
constexpr int kLeastLinesOfText = 3;
constexpr int kLeastLinesOfTables = 10;

std::string shortened(const std::string& text) {
  return text.size() > kMostBytesShown ? text.substr(0, kMostBytesShown) + "\n… (`gridlens run` prints the rest)"
                                       : text;
}

std::string kernelOutputOf(const Run& run) {
  std::string text;
  if (!run.host || !run.host->hasKernelOutput)
    for (const LaunchResult& launch : run.launches) text += launch.printed;
  return text;
}

std::string endingOf(const HostOutput& host) {
  return host.exitStatus == 0 ? "" : "The host code ended with status " + std::to_string(host.exitStatus) + '.';
}

std::string outputOf(const Run& run) {
  if (!run.host) return shortened(kernelOutputOf(run));
  std::string text = shortened(kernelOutputOf(run) + run.host->text);
  for (const std::string& part : {shortened(run.host->errors), endingOf(*run.host)})
    if (!part.empty()) text += (text.empty() || text.ends_with('\n') ? "" : "\n") + part;
  return text;
}

}  // namespace

ReportTabs::ReportTabs(Selection* selection, QWidget* parent)
    : QTabWidget(parent),
      m_findings(new FindingsList(selection)),
      m_output(new QStackedWidget(this)),
      m_text(new QPlainTextEdit),
      m_tables(new PrintoutView),
      m_badge(new Badge(this, Qt::AlignTop)),
      m_job([this](const QString&) { m_output->setCurrentWidget(m_text); }) {
  setDocumentMode(true);
  setTabBarAutoHide(true);
  tabBar()->setAccessibleName("Findings and output");
  addTab(m_findings, "Findings");
  m_text->setAccessibleName("Kernel output");
  m_text->setReadOnly(true);
  m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  m_text->setFrameShape(QFrame::NoFrame);
  m_text->setWordWrapMode(QTextOption::WrapAnywhere);
  m_text->setFont(codeFont());
  m_output->addWidget(m_text);
  m_output->addWidget(m_tables);
  m_output->hide();
  connect(m_findings, &FindingsList::needChanged, this, &ReportTabs::needChanged);
  connect(m_tables, &PrintoutView::needChanged, this, &ReportTabs::needChanged);
  connect(m_output, &QStackedWidget::currentChanged, this, &ReportTabs::needChanged);
  connect(this, &QTabWidget::currentChanged, this, &ReportTabs::needChanged);
}

void ReportTabs::showOutput(const Result& result) {
  const std::string printed = result.run ? outputOf(*result.run) : "";
  if (std::exchange(m_printed, printed) == printed) return;

  m_text->setPlainText(qs(printed));
  const bool hasTables = result.run && session::mayPrintTables(*result.run);
  if (hasTables) {
    showTables(result);
  } else {
    m_job.cancel();
    m_output->setCurrentWidget(m_text);
  }
  if (printed.empty()) {
    removeTab(indexOf(m_output));
  } else if (indexOf(m_output) < 0) {
    addTab(m_output, "Output");
    if (result.run->findings.empty() || (hasTables && result.run->verdict().worst == Severity::Note))
      setCurrentWidget(m_output);
  }
  emit needChanged();
}

void ReportTabs::showTables(const Result& result) {
  m_job.submit([this, result](const std::stop_token& stop) -> LatestJob::Delivery {
    Printout printout = session::printoutOf(result.source, *result.run, stop);
    printout.emplace(printout.begin(), shortened(kernelOutputOf(*result.run)));
    printout.emplace_back(endingOf(*result.run->host));
    return [this, printout = std::move(printout)] {
      m_output->setCurrentWidget(m_tables);
      m_tables->setPrintout(printout);
    };
  });
}

void ReportTabs::setOld(bool isOld) {
  m_findings->setOld(isOld);
  m_badge->say(isOld ? "Old result" : "", true);
}

HeightNeed ReportTabs::need() const {
  HeightNeed need = m_findings->need();
  if (count() < 2) return need;
  if (currentWidget() == m_output) {
    const QFontMetrics font(codeFont());
    const bool hasTables = m_output->currentWidget() == m_tables;
    // Lines that wrap are counted roughly, since the text is laid out only where it is seen.
    const int lines = m_text->blockCount() + static_cast<int>(m_text->document()->characterCount() *
                                                              font.averageCharWidth() / std::max(width(), 1));
    need.whole = hasTables ? m_tables->neededHeight() : (lines + 1) * font.height();
    need.least = std::min(need.whole, (hasTables ? kLeastLinesOfTables : kLeastLinesOfText) * font.height());
  }
  const int bar = tabBar()->sizeHint().height() + 2;
  return {need.least + bar, need.whole + bar};
}

void ReportTabs::changeEvent(QEvent* event) {
  QTabWidget::changeEvent(event);
  if (event->type() == QEvent::FontChange) m_text->setFont(codeFont());
}

}  // namespace gridlens::gui
