#pragma once

#include <QTabWidget>

#include "app/gui/panels/height_need.hpp"
#include "app/gui/views/latest_job.hpp"
#include "app/gui/views/result.hpp"

class QPlainTextEdit;
class QStackedWidget;

namespace gridlens::gui {

class Badge;
class FindingsList;
class PrintoutView;
class Selection;

/// The findings and, once a kernel or the host code prints, its output.
class ReportTabs : public QTabWidget {
  Q_OBJECT

 public:
  explicit ReportTabs(Selection* selection, QWidget* parent = nullptr);

  FindingsList* findings() const { return m_findings; }
  /// With no run there is no output.
  void showOutput(const Result& result);
  /// Says that all this is about an earlier text.
  void setOld(bool isOld);

  HeightNeed need() const;
  /// Whether the output's tables are still being made.
  bool isBusy() const { return m_job.isBusy(); }

 signals:
  void needChanged();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void showTables(const Result& result);

  FindingsList* m_findings;
  QStackedWidget* m_output;  // One of the next two.
  QPlainTextEdit* m_text;
  PrintoutView* m_tables;
  Badge* m_badge;
  std::string m_printed;
  LatestJob m_job;
};

}  // namespace gridlens::gui
