// The part of Workspace that arranges its panes.
#include <QApplication>
#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <algorithm>

#include "app/gui/controls/capture_controls.hpp"
#include "app/gui/controls/controls.hpp"
#include "app/gui/editor/code_editor.hpp"
#include "app/gui/editor/code_tabs.hpp"
#include "app/gui/editor/find_bar.hpp"
#include "app/gui/panels/comparison.hpp"
#include "app/gui/panels/findings_list.hpp"
#include "app/gui/panels/inspector.hpp"
#include "app/gui/panels/lesson_banner.hpp"
#include "app/gui/panels/notices.hpp"
#include "app/gui/panels/report_tabs.hpp"
#include "app/gui/views/result_tabs.hpp"
#include "app/gui/window/workspace.hpp"

namespace gridlens::gui {
namespace {

// Enough for a few buffers or arguments.
constexpr int kLeastControlLines = 13;

}  // namespace

void Workspace::layOut() {
  auto* code = new QWidget;
  auto* codeColumn = new QVBoxLayout(code);
  codeColumn->setContentsMargins({});
  codeColumn->setSpacing(0);
  codeColumn->addWidget(m_editor, 1);
  codeColumn->addWidget(m_findBar);
  auto* codeTabs = new CodeTabs(code, &m_document, &m_runner, &m_selection);
  connect(m_comparison->inspector(), &Inspector::linesChanged, codeTabs, &CodeTabs::lightLines);
  connect(m_report->findings(), &FindingsList::editingRequested, codeTabs,
          [codeTabs] { codeTabs->setCurrentIndex(0); });
  m_left->addWidget(codeTabs);
  auto* controls = new QWidget;
  auto* either = new QVBoxLayout(controls);
  either->setContentsMargins({});
  either->addWidget(m_controls);
  either->addWidget(m_captures);
  m_left->addWidget(controls);
  m_sides->addWidget(m_left);
  m_sides->addWidget(m_comparison);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(m_banner);
  column->addWidget(m_notices);
  column->addWidget(m_sides, 1);

  resetLayout();
  const QSettings settings;
  m_sides->restoreState(settings.value("layout/sides").toByteArray());
  m_userSizedControls = m_left->restoreState(settings.value("layout/left").toByteArray());
  m_comparison->restoreState(settings.value("layout/right").toByteArray());
  connect(m_left, &QSplitter::splitterMoved, this, [this] { m_userSizedControls = true; });
}

void Workspace::resetLayout() {
  // Shares, written large so that no pane's minimum size skews them.
  m_sides->setSizes({4500, 5500});
  m_left->setSizes({6500, 3500});
  m_comparison->setSizes({7150, 2850});
  m_userSizedControls = false;
  fitControls();
}

void Workspace::fitControls() {
  // Later, when the rows that were just added or resized have been laid out.
  QTimer::singleShot(0, this, [this] {
    if (m_userSizedControls) return;
    const int room = m_left->height() - m_left->handleWidth();
    const int least = kLeastControlLines * fontMetrics().height();
    const int height = std::min(std::max(m_controls->neededHeight(), least), room / 2);
    m_left->setSizes({room - height, height});
  });
}

void Workspace::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) fitControls();
}

void Workspace::saveLayout() const {
  QSettings settings;
  if (!m_left->isHidden() && !m_comparison->isPinned()) settings.setValue("layout/sides", m_sides->saveState());
  settings.setValue("layout/left", m_userSizedControls ? m_left->saveState() : QByteArray());
  settings.setValue("layout/right", m_comparison->saveState());
}

void Workspace::setPinned(bool pinned) {
  if (pinned == m_comparison->isPinned()) return;
  if (pinned) {
    m_unpinnedSizes = m_sides->sizes();
    m_comparison->pin();
    if (m_comparison->isPinned()) m_sides->setSizes({3000, 7000});
  } else {
    m_comparison->unpin();
    m_sides->setSizes(m_unpinnedSizes);
  }
}

void Workspace::showCode(bool shown) { m_left->setVisible(shown); }

void Workspace::focusNextPane() {
  const QList<QWidget*> panes{m_editor, m_controls->parentWidget(), m_comparison->tabs(), m_comparison->inspector(),
                              m_report};
  const auto holds = [](const QWidget* pane, const QWidget* widget) { return pane->isAncestorOf(widget); };
  const auto now = std::ranges::find_if(panes, [&](QWidget* pane) { return holds(pane, QApplication::focusWidget()); });
  for (qsizetype step = 1; step <= panes.size(); ++step) {
    QWidget* pane = panes[(now == panes.end() ? step - 1 : now - panes.begin() + step) % panes.size()];
    QWidget* widget = pane;
    do {
      if (holds(pane, widget) && widget->isVisible() && widget->isEnabled() && widget->focusPolicy() & Qt::TabFocus) {
        widget->setFocus(Qt::TabFocusReason);
        if (holds(pane, QApplication::focusWidget())) return;
      }
      widget = widget->nextInFocusChain();
    } while (widget != pane);
  }
}

}  // namespace gridlens::gui
