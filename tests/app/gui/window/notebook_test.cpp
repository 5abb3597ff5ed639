#include <QInputDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "app/gui/window/files.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

QByteArray notebookOf(const QStringList& sources) {
  QJsonArray cells;
  for (const QString& source : sources) cells << QJsonObject{{"cell_type", "code"}, {"source", source}};
  return QJsonDocument(QJsonObject{{"cells", cells}}).toJson();
}

using Notebook = WindowTest;

TEST_F(Notebook, SavingKeepsTheNotebookAndTheEdits) {
  const QByteArray bytes = notebookOf({"%load_ext gridlens", "%%gridlens\n" + kAdd});
  const QString path = write("lab.ipynb", bytes);
  start({{.file = path.toStdString()}});
  EXPECT_EQ(launch().grid.x, 4U);

  typeOver("n = 1000", "n = 100");
  settle();
  EXPECT_ANY_THROW(workspace().document().saveAs(path));
  EXPECT_TRUE(workspace().document().holdsUnsavedWork());
  chooseFile("File/Save", "lab.cu");
  EXPECT_EQ(bytesOf(path), bytes);
  EXPECT_TRUE(holds(bytesOf(m_folder.filePath("lab.cu")), "n = 100\n"));
}

TEST_F(Notebook, OneOfSeveralProgramsIsChosen) {
  const QString path = write("lab.ipynb", notebookOf({"%%cuda\n" + kAdd, "%%cuda\n" + replaced(kAdd, "1000", "10")}));
  start();
  inDialog([&] { m_window->files().open(path); },
           [&](QDialog& dialog) {
             dynamic_cast<QInputDialog&>(dialog).setTextValue(path + "#2");
             dialog.accept();
           });
  EXPECT_EQ(launch().grid.x, 1U);
}

}  // namespace
}  // namespace gridlens::gui
