// The part of Workspace that says when what the panes show is not the run of the present text.
#include "app/gui/panels/comparison.hpp"
#include "app/gui/panels/report_tabs.hpp"
#include "app/gui/window/code_follower.hpp"
#include "app/gui/window/tutor.hpp"
#include "app/gui/window/workspace.hpp"

namespace gridlens::gui {

void Workspace::connectAging() {
  m_patience.setSingleShot(true);
  connect(&m_patience, &QTimer::timeout, this, &Workspace::markOverdue);
  // A run that replaces an unfinished one goes on with its clock, so steady typing cannot keep a verdict fresh.
  connect(&m_runner, &Runner::runningChanged, this, [this] {
    if (m_runner.isRunning() && !m_isOverdue && !m_patience.isActive()) m_patience.start(kVerdictPatienceMs);
  });
}

void Workspace::markCurrent(const QString& status) {
  m_patience.stop();
  m_isOverdue = m_isStale = false;
  m_verdict = status;
  m_comparison->setAge(m_isOverdue, m_isStale);
  m_report->setOld(false);
  emit statusChanged(status);
}

void Workspace::markOverdue() {
  m_isOverdue = true;
  m_comparison->setAge(m_isOverdue, m_isStale);
  m_report->setOld(true);
  m_tutor->markOld();
  emit statusChanged(m_verdict.isEmpty() ? "" : "Old result: " + m_verdict);
}

void Workspace::markStale(const QString& status) {
  m_patience.stop();
  m_isOverdue = false;
  m_isStale = true;
  m_follower->markStale();
  m_verdict.clear();
  m_comparison->setAge(m_isOverdue, m_isStale);
  m_report->setOld(true);
  m_tutor->suspend(m_run && hasExpectations(*m_run->plan));
  emit statusChanged(status);
}

}  // namespace gridlens::gui
