#pragma once

#include <QMainWindow>

#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::gui {

class Files;
class Workspace;

/// What the command line asks of the window.
struct StartUp {
  Source source;  // Without a `file`, the window opens on the first screen.
  RunOptions options;
};

/// The menus and the tool bar around a Workspace.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(const StartUp& startUp = {});
  ~MainWindow() override;

  Workspace& workspace() const { return *m_workspace; }
  Files& files() const { return *m_files; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addFileMenu();
  void addEditMenu();
  void addViewMenu();
  void addRunMenu();
  void addExamplesMenu();
  void addHelpMenu();
  void addTools();
  void updateTitle();

  Workspace* m_workspace;
  Files* m_files;
  QMenuBar* m_menus;
  // What the tool bar shares with the menus.
  QMenu* m_export = nullptr;
  QAction* m_open = nullptr;
  QAction* m_save = nullptr;
  QAction* m_run = nullptr;
  QAction* m_live = nullptr;
  QAction* m_pin = nullptr;
};

}  // namespace gridlens::gui
