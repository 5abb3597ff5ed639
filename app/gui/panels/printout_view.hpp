#pragma once

#include <QTextBrowser>

#include "core/model/printed_table.hpp"

namespace gridlens::gui {

/// Output that has tables among its lines.
class PrintoutView : public QTextBrowser {
  Q_OBJECT

 public:
  explicit PrintoutView(QWidget* parent = nullptr);

  void setPrintout(Printout printout);
  /// What it needs to be seen without scrolling down.
  int neededHeight() const;

 signals:
  void needChanged();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void write();

  Printout m_printout;
};

}  // namespace gridlens::gui
