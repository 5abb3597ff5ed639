#include <QAbstractButton>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QProgressBar>

#include "core/engine/gpu/backend.hpp"
#include "core/scenes/highlight.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

using scenes::Syntax;

class Running : public WindowTest {
 protected:
  /// Opens kAdd, then makes its kernel spin with no step limit in sight.
  void startEndlessRun() {
    start({{.file = write("test.cu", kAdd.toUtf8()).toStdString()}, {.maxSteps = std::uint64_t{1} << 60}});
    typeOver("if (i < n)", "while (*(volatile const float*)a == 0) {} if (i < n)");
    ASSERT_TRUE(eventually([&] { return button("Stop") && labels().contains("Running"); }));
  }
};

TEST_F(Running, OpensOnAnExampleThatHasRun) {
  start();
  EXPECT_EQ(launch().grid, Dim3{3});
  EXPECT_TRUE(holds(findingsText(), "No findings"));
  EXPECT_TRUE(holds(labels(), "24 threads ran on the CPU"));
  EXPECT_NO_THROW(placeOf(Target::ofElement("c", 19)));
  EXPECT_FALSE(m_window->isWindowModified());
}

TEST_F(Running, TypingRerunsAndMarksTheFaultyLine) {
  open(kAdd);
  const int listHeight = findings().height();
  typeOver("if (i < n)", "");
  settle();
  EXPECT_TRUE(holds(findingsText(), "out-of-bounds, line 9"));
  EXPECT_TRUE(holds(findingsText(), "if (i < n)")) << "the hint";
  EXPECT_TRUE(isMarked(9, CodeEditor::ErrorSign));
  EXPECT_TRUE(holds(labels(), "3 findings"));
  EXPECT_GT(findings().height(), listHeight);

  press(QKeySequence("Ctrl+Z"));
  EXPECT_TRUE(holds(findingsText(), "No findings"));
  EXPECT_FALSE(isMarked(9, CodeEditor::ErrorSign));
}

TEST_F(Running, ACompileErrorIsShownInlineAndKeepsThePicture) {
  open(kAdd);
  const auto before = tabs().result().run;
  typeOver("b[i];", "oops[i];");
  settle();
  EXPECT_TRUE(holds(editor().annotation(8), "oops"));
  EXPECT_TRUE(holds(findingsText(), "error, line 9"));
  EXPECT_EQ(tabs().result().run, before);
  EXPECT_NO_THROW(placeOf(Target::ofElement("c", 0)));

  editor().moveCaret(1, 1);
  QTest::mouseClick(findings().viewport(), Qt::LeftButton, {}, {40, 10});
  EXPECT_EQ(editor().caretLine(), 9);
  QTest::keyClick(&findings(), Qt::Key_Return);
  EXPECT_TRUE(editor().hasFocus());

  typeOver("oops", "b");
  settle();
  EXPECT_EQ(editor().annotation(8), "");
  EXPECT_NE(tabs().result().run, before);
}

TEST_F(Running, ABadDirectiveIsShownAtItsLine) {
  open(replaced(kAdd, "c[n]", "c[m]"));
  EXPECT_TRUE(holds(editor().annotation(3), "'m'"));
  EXPECT_EQ(tabs().result().run, nullptr);
}

TEST_F(Running, AnEditCancelsAnEndlessRun) {
  startEndlessRun();
  typeOver("== 0", "== 1");
  settle();
  EXPECT_TRUE(holds(QString::fromStdString(tabs().result().source.text), "== 1"));
  EXPECT_TRUE(holds(findingsText(), "No findings"));
}

TEST_F(Running, ALongRunShowsProgressAndCanBeStopped) {
  startEndlessRun();
  const auto& progress = named<QProgressBar>("Progress of the run");
  click("Stop");
  EXPECT_FALSE(progress.isVisible());
  EXPECT_TRUE(holds(labels(), "Stopped"));
  EXPECT_EQ(QString::fromStdString(tabs().result().source.text), kAdd);
}

TEST_F(Running, WithoutLiveOnlyRunRuns) {
  open(kAdd);
  click("Live");
  enter("n", "2000");
  EXPECT_EQ(launch().grid, Dim3{4});
  EXPECT_TRUE(holds(labels(), "Edited since the last run"));
  press(QKeySequence("F5"));
  EXPECT_EQ(launch().grid, Dim3{8});
}

TEST_F(Running, AHugeLaunchGetsAnEstimateAndMayRunInPart) {
  open(replaced(replaced(kAdd, "cover(n)", "2147483647"), "int i = ", "size_t i = (size_t)"));
  EXPECT_TRUE(holds(labels(), "would take about"));
  click("Run the first");
  EXPECT_TRUE(run().partial);
  EXPECT_TRUE(holds(labels(), "of 2,147,483,647 blocks ran"));
  EXPECT_TRUE(holds(findingsText(), "the blocks that this partial run left out"));

  enter("grid", "4");
  EXPECT_FALSE(run().partial);
  EXPECT_FALSE(holds(labels(), "Partial run"));
}

TEST_F(Running, TheSourceIsJudgedAsWritten) {
  open(replaced(kAdd, "if (i < n) c[i] = a[i]", "float x = a[i]; if (i < n) c[i] = x"));
  EXPECT_TRUE(run().hasErrors());
  EXPECT_TRUE(holds(findingsText(), "out-of-bounds, line 9"));
}

TEST_F(Running, ACleanRunSaysWhatWasAndWasNotChecked) {
  open(kAdd);
  EXPECT_TRUE(holds(findingsText(), "Looked for bad addresses, row overruns, races"));
  EXPECT_TRUE(holds(findingsText(), "Not checked: whether the values are right"));
}

TEST_F(Running, AMistakeThatTheOptimiserHidesIsNoSolution) {
  open("// Adding\n" + replaced(kAdd, "if (i < n) c[i] = a[i]", "float x = a[i]; if (i < n) c[i] = x") +
       "//@ expect c = 3 * i\n");
  EXPECT_TRUE(holds(labels(), "Not right yet"));
}

TEST_F(Running, ASelectionEndsWithItsBuffer) {
  open(kAdd);
  clickOn(Target::ofElement("c", 5));
  ASSERT_TRUE(holds(inspectorText(), "c[5]"));
  editor().setText(replaced(replaced(kAdd, "float c[n]", "float d[n]"), "(a, b, c, n)", "(a, b, d, n)"));
  settle();
  EXPECT_FALSE(holds(inspectorText(), "no buffer"));
  EXPECT_FALSE(holds(inspectorText(), "c[5]"));
}

TEST_F(Running, ABareKernelRunsWithDirectivesThatCanBeInserted) {
  const QString bare = kAdd.mid(kAdd.indexOf("__global__"));
  open(bare);
  EXPECT_FALSE(run().hasErrors());
  EXPECT_EQ(editor().text(), bare);

  click("Insert the directives");
  EXPECT_TRUE(holds(editor().text(), "//@ add<<<"));
  EXPECT_EQ(button("Insert the directives"), nullptr);
  EXPECT_TRUE(run().plan->proposal.empty());
}

TEST_F(Running, ALaunchWithoutItsKernelOpensAsItsThreadsAndHasControls) {
  open("blockdim = (32, 8)\ndraw[((n + 31) // 32, 2), blockdim](image)\n");
  EXPECT_EQ(tabs().tab(), ResultTabs::Tab::Tiling);
  EXPECT_EQ(launch().grid, (Dim3{4, 2}));
  enter("n", "200");
  EXPECT_EQ(launch().grid, (Dim3{7, 2}));
  EXPECT_EQ(launch().block, (Dim3{32, 8}));
}

TEST_F(Running, AControlInsertsABareKernelsDirectivesFirst) {
  open(kAdd.mid(kAdd.indexOf("__global__")));
  enter("block", "64");
  EXPECT_TRUE(holds(editor().text(), ", 64>>>"));
  EXPECT_EQ(launch().block, Dim3{64});
}

TEST_F(Running, TheOfferOfDirectivesEndsWhenTheFileHasItsOwn) {
  open(kAdd.mid(kAdd.indexOf("__global__")));
  QTest::keyClicks(&editor(), "//@ ");
  settle();
  EXPECT_TRUE(holds(findingsText(), "error"));
  EXPECT_EQ(button("Insert the directives"), nullptr);
}

TEST_F(Running, WhatAKernelPrintsGetsATab) {
  open(replaced(kAdd, "if (i < n)", R"(if (i == 7) printf("I am %d\n", i); if (i < n))"));
  EXPECT_EQ(named<QPlainTextEdit>("Kernel output").toPlainText(), "I am 7\n");
}

TEST_F(Running, AShuffleCanBeUndone) {
  open(kAdd);
  click("Reshuffle");
  EXPECT_TRUE(run().options.schedule.has_value());
  EXPECT_TRUE(holds(labels(), "shuffled with seed"));
  choose("Run/Undo the Shuffle");
  EXPECT_FALSE(run().options.schedule.has_value());
}

TEST_F(Running, TheGpuBackendRunsOrSaysWhyNot) {
  open(kAdd);
  QTest::keyClicks(&named<QComboBox>("Backend"), "G");
  settle();
  if (const auto why = gpu::whyUnavailable())
    EXPECT_TRUE(holds(findingsText(), QString::fromStdString(*why)));
  else
    EXPECT_EQ(run().backend, Backend::Gpu);
}

TEST_F(Running, TheEditorHighlightsCudaAndDirectives) {
  open(kAdd);
  editor().grab();
  const auto syntaxOf = [&](const QString& word) {
    return static_cast<Syntax>(editor().SendScintilla(CodeEditor::SCI_GETSTYLEAT, long{kAdd.indexOf(word)}));
  };
  EXPECT_EQ(syntaxOf("cover"), Syntax::DirectiveWord);
  EXPECT_EQ(syntaxOf("__global__"), Syntax::Cuda);
  EXPECT_EQ(syntaxOf("void"), Syntax::Keyword);
  EXPECT_EQ(syntaxOf("threadIdx"), Syntax::BuiltIn);
  EXPECT_EQ(syntaxOf("256"), Syntax::Number);
}

}  // namespace
}  // namespace gridlens::gui
