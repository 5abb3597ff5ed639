#pragma once

#include <QObject>
#include <QStringList>

#include "app/gui/document/lesson.hpp"
#include "app/gui/document/recovery.hpp"

namespace gridlens::gui {

class Notices;

/// Opening and saving as the user meets them: dialogs, recent files, conflicts and recovery.
class Files : public QObject {
  Q_OBJECT

 public:
  Files(Document* document, Notices* notices, QWidget* window);

  /// These ask about unsaved work first.
  void openNew();
  void openChosen();
  void open(const QString& path);
  void openExample(const Example& example);

  /// These return whether the text is now on disk.
  bool save();
  bool saveAs();

  /// Returns whether the window may close.
  bool close();
  /// Leaves unsaved work for the next window to offer.
  void abandon() { m_recovery.leave(); }
  void offerRecovery();
  /// Asks where to write an export of one of the kinds in `filters`; empty if the user declines.
  QString chooseExport(const QString& title, const QStringList& filters);

  static QStringList recent();
  static void clearRecent();

 private:
  /// Asks what to do with unsaved work. Returns whether the document may go.
  bool release();
  bool saveTo(const QString& path);
  QString chooseTarget(const QString& title, const QString& name, const QStringList& filters);
  QString folder() const;

  Document* m_document;
  Notices* m_notices;
  QWidget* m_window;
  Recovery m_recovery;
};

}  // namespace gridlens::gui
