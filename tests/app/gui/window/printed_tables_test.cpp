#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include "app/gui/panels/printout_view.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

class PrintedTables : public WindowTest {
 protected:
  /// `f` doubles a list.
  void print(const QString& calls) {
    const QString load = R"(f = CUDAFunctionLoad["__global__ void twice(mint *a, mint n) {
      int i = threadIdx.x + blockIdx.x * blockDim.x;
      if (i < n) a[i] *= 2; }", "twice", {{_Integer}, _Integer}, 8];
      r = First@f[Range[4], 4];
)";
    start({{.file = write("test.wl", (load + calls).toUtf8()).toStdString()}});
  }

  PrintoutView& view() const { return named<PrintoutView>("Output with tables"); }

  /// Each table as "a,b;c,d".
  QStringList tables() const {
    QStringList all;
    for (QTextFrame* frame : view().document()->rootFrame()->childFrames()) {
      const auto& table = dynamic_cast<const QTextTable&>(*frame);
      QStringList rows;
      for (int row = 0; row < table.rows(); ++row) {
        QStringList cells;
        for (int column = 0; column < table.columns(); ++column)
          cells << table.cellAt(row, column).firstCursorPosition().block().text();
        rows << cells.join(',');
      }
      all << rows.join(';');
    }
    return all;
  }
};

TEST_F(PrintedTables, ComeFromEverySpellingAndTheTextStaysAsItWas) {
  print("MatrixForm[{r, r + 1}]\n{r} // TableForm\nMatrixForm@r\nMatrixForm /@ {{r}, {-r}}");
  EXPECT_EQ(tables(), (QStringList{"2,4,6,8;3,5,7,9", "2,4,6,8", "2;4;6;8", "2,4,6,8", "-2,-4,-6,-8"}));
  EXPECT_TRUE(run().host->text.starts_with("MatrixForm[{{2, 4, 6, 8}, {3, 5, 7, 9}}]\nTableForm[{{2, 4, 6, 8}}]\n"));
}

TEST_F(PrintedTables, RaggedRowsArePaddedAndDeepListsAreSliced) {
  print("TableForm[{r, {1}, 5, {}, {0, {1, 2}}}]\nMatrixForm[{{r, r}, {{1, 2}, {3, 4}}}]");
  EXPECT_EQ(tables(), (QStringList{"2,4,6,8;1,,,;5,,,;,,,;0,{1, 2},,", "2,4,6,8;2,4,6,8", "1,2;3,4"}));
  EXPECT_TRUE(holds(view().toPlainText(), "[[2]]"));
}

TEST_F(PrintedTables, HaveHeadingsAndKeepTheUsersTextAsText) {
  print(R"(Print["<h1>a</h1>", TableForm[{{"<b>x, y</b>", "%2"}}, TableHeadings -> {{"row"}, Automatic}]]; r)");
  EXPECT_EQ(tables(), QStringList{",1,2;row,<b>x, y</b>,%2"});
  EXPECT_TRUE(view().toPlainText().startsWith("<h1>a</h1>"));
  EXPECT_TRUE(holds(view().toPlainText(), "{2, 4, 6, 8}"));
}

TEST_F(PrintedTables, WhatIsNoTableStaysText) {
  print("MatrixForm[First[r]]\nTableForm[{r}, TableDirections -> Row]\nPrint[\"MatrixForm[{1}]\"]");
  EXPECT_TRUE(tables().isEmpty());
  EXPECT_EQ(view().toPlainText(), "2\nTableForm[{{2, 4, 6, 8}}, TableDirections -> Row]\nMatrixForm[{1}]");
  print("r");
  EXPECT_EQ(named<QPlainTextEdit>("Kernel output").toPlainText(), "{2, 4, 6, 8}\n");
}

TEST_F(PrintedTables, ALargeOneSaysWhatIsLeftOut) {
  print("Do[Print[MatrixForm[ConstantArray[First[r], {100, 100}]]], {5}]");
  EXPECT_EQ(tables().size(), 2);
  EXPECT_TRUE(holds(view().toPlainText(), "The first 32 of 100 rows and 64 of 100 columns."));
  EXPECT_TRUE(holds(view().toPlainText(), "prints more"));
}

TEST_F(PrintedTables, TheExampleIsSeenWholeAndFollowsAnEdit) {
  start();
  choose("Examples/CUDALink: a result as a table");
  EXPECT_TRUE(holds(tables().value(0), "threadIdx.x,0,1,2,3,0,"));
  EXPECT_EQ(view().verticalScrollBar()->maximum(), 0);
  typeOver("}, 4];", "}, 5];");
  settle();
  EXPECT_TRUE(holds(tables().value(0), "threadIdx.x,0,1,2,3,4,0,"));
}

}  // namespace
}  // namespace gridlens::gui
