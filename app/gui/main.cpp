#include <QApplication>
#include <cstdio>
#include <cstdlib>

#include "app/cli/terminal.hpp"
#include "app/gui/plot/plot_command.hpp"
#include "app/gui/window/appearance.hpp"
#include "app/gui/window/files.hpp"
#include "app/gui/window/main_window.hpp"
#include "app/gui/window/termination.hpp"

namespace gridlens::gui {
namespace {

/// Qt aborts where it cannot reach the display.
void reportStartUp(QtMsgType type, const QMessageLogContext&, const QString& message) {
  if (type != QtFatalMsg) {
    std::fprintf(stderr, "%s\n", qPrintable(message));
    return;
  }
  cli::printError(Error("the window cannot open on this display; 'gridlens run FILE' needs none"));
  std::_Exit(cli::kExitCannotRun);
}

int windowCommand(const cli::Options& options, char** argv) {
  // The options are ours, so Qt gets the program's name alone.
  int argc = 1;
  qInstallMessageHandler(reportStartUp);
  const QApplication application(argc, argv);
  qInstallMessageHandler(nullptr);
  QApplication::setOrganizationName("gridlens");
  QApplication::setApplicationName("gridlens");
  QApplication::setDesktopFileName("gridlens");
  restoreAppearance();

  StartUp startUp{options.source, options.run};
  if (!options.files.empty()) startUp.source.file = options.files.front();
  MainWindow window(startUp);
  beforeTermination(&window, [&window] { window.files().abandon(); });
  window.show();
  return QApplication::exec();
}

}  // namespace
}  // namespace gridlens::gui

int main(int argc, char** argv) {
  namespace cli = gridlens::cli;
  return cli::runProgram({argv + 1, argv + argc}, [&](const cli::Options& options) {
    if (options.command == cli::Command::Plot) return gridlens::gui::plotCommand(options);
    if (options.command == cli::Command::Window) return gridlens::gui::windowCommand(options, argv);
    throw gridlens::Error("this program only draws; 'gridlens --help' lists the commands");
  });
}
