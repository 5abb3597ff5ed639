#include <QHelpEvent>
#include <QSignalSpy>
#include <QToolTip>

#include "app/gui/editor/branch_counts.hpp"
#include "app/gui/views/selection.hpp"
#include "core/session/runs.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

using Lines = std::set<int>;

class EditorMargin : public testing::Test {
 protected:
  void SetUp() override {
    m_editor.resize(500, 400);
    m_editor.setText(kAdd);
    m_editor.show();
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&m_editor));
  }

  static Result resultOf(const QString& text, const RunOptions& options = {}) {
    const Source source{"test.cu", text.toStdString()};
    return {source, session::run(source, options).run};
  }
  void count(const QString& text, const RunOptions& options = {}) {
    m_editor.setText(text);
    m_counts.setResult(resultOf(text, options));
    settle();
  }
  void settle() {
    ASSERT_TRUE(eventually([this] { return !m_counts.isBusy(); }));
  }

  QString tags(int line) {
    QStringList texts;
    for (const Margin::Tag& tag : m_editor.margin().tagsOf(line)) texts << tag.text;
    return texts.join(' ');
  }
  QString tip(int line) {
    const QPoint point = m_editor.margin().cell(line, Margin::Notes).center();
    QHelpEvent event(QEvent::ToolTip, point, m_editor.viewport()->mapToGlobal(point));
    QCoreApplication::sendEvent(m_editor.viewport(), &event);
    return QToolTip::text();
  }
  void clickIn(int line, Margin::Column column) {
    QTest::mouseClick(m_editor.viewport(), Qt::LeftButton, {}, m_editor.margin().cell(line, column).center());
  }
  QImage sign(int line) { return m_editor.viewport()->grab(m_editor.margin().cell(line, Margin::Signs)).toImage(); }
  long textStart() { return m_editor.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0UL, 0L); }

  CodeEditor m_editor;
  Selection m_selection;
  BranchCounts m_counts{&m_editor, &m_selection};
};

TEST_F(EditorMargin, EachBranchHasItsCountUntilTheTextChanges) {
  const long start = textStart();
  count(kAdd);
  EXPECT_EQ(tags(9), "1/32");
  EXPECT_EQ(tags(8), "");
  EXPECT_TRUE(holds(tip(9), "if (i &lt; n): 1 of the 32 warps that come here diverges."));
  EXPECT_EQ(m_editor.margin().tagsOf(9).at(0).tone, Tone::Warning);
  EXPECT_EQ(textStart(), start);

  m_editor.insertAt("\n", 0, 0);
  EXPECT_EQ(tags(9) + tags(10), "");
  m_counts.setResult(resultOf(kAdd));  // It comes too late.
  settle();
  EXPECT_EQ(tags(9) + tags(10), "");

  count(replaced(kAdd, "1000", "992"));
  EXPECT_EQ(tags(9), "0/32");
  EXPECT_EQ(m_editor.margin().tagsOf(9).at(0).tone, Tone::Muted);
  EXPECT_TRUE(holds(tip(9), "each stays together"));
}

TEST_F(EditorMargin, ClearingDropsACountThatIsUnderWay) {
  m_counts.setResult(resultOf(kAdd));
  EXPECT_TRUE(m_counts.isBusy());
  m_counts.clear();
  EXPECT_FALSE(m_counts.isBusy());
  EXPECT_EQ(tags(9), "");
}

TEST_F(EditorMargin, CountsFollowTheSelectedLaunchAndShowALinesWorstBranch) {
  count(R"(//@ int a[128]
//@ k<<<1, 64>>>(a, 64)
//@ k<<<1, 128>>>(a, 100)
__global__ void k(int* a, int n) {
  if (threadIdx.x < n) a[threadIdx.x] = n > 64 && threadIdx.x % 2 ? 1 : 2;
})");
  EXPECT_EQ(tags(5), "0/2");
  m_selection.setLaunch(1);
  EXPECT_EQ(tags(5), "");
  settle();
  EXPECT_EQ(tags(5), "4/4");
  EXPECT_TRUE(holds(tip(5), "1 of the 4 warps"));
  EXPECT_TRUE(holds(tip(5), "4 of the 4 warps"));
}

TEST_F(EditorMargin, AProgramsCapturedLaunchIsCounted) {
  const Source source{"test.cu", bytesOf(GRIDLENS_SOURCE_DIR "/tests/cases/divergence/program.cu").toStdString()};
  const auto hosted = session::run(source, {}).hosted;
  const Capture& second = hosted->pick(1);
  m_editor.setText(QString::fromStdString(source.text));
  m_counts.setResult({sourceOf(second.run, source), {hosted, &second.run}});
  settle();
  EXPECT_EQ(tags(6), "");
  EXPECT_EQ(tags(11), "2/6");
}

TEST_F(EditorMargin, ALargeOrPartialLaunchIsMarkedAsASample) {
  const QString large = R"(//@ int a[1 << 20]
//@ k<<<16384, 64>>>(a, 64)
__global__ void k(int* a, int n) {
  int sum = threadIdx.x;
  for (int k = 0; k < n; ++k) sum = sum * sum + k;
  if (threadIdx.x < 40) a[blockIdx.x * 64 + threadIdx.x] = sum;
})";
  count(large);
  EXPECT_EQ(tags(5), "~0%");
  EXPECT_EQ(tags(6), "~50%");
  EXPECT_TRUE(holds(tip(6), "not of the whole grid"));

  count(kAdd, {.maxBlocks = 2});
  EXPECT_EQ(tags(9), "~0%");
  EXPECT_TRUE(holds(tip(9), "only of 2 blocks"));

  // A sample of the second launch would lack what the first one writes.
  m_selection.setLaunch(1);
  count(large + "\n//@ k<<<1, 64>>>(a, 1)\n");
  EXPECT_EQ(tags(6), "");
}

TEST_F(EditorMargin, AClickOnTheSignsTogglesABreakpointAndOneOnTheNumberSelects) {
  QSignalSpy changed(&m_editor, &CodeEditor::breakpointsChanged);
  QSignalSpy selected(&m_editor, &CodeEditor::marginClickedAt);
  clickIn(9, Margin::Signs);
  EXPECT_EQ(m_editor.breakpoints(), Lines{9});
  clickIn(8, Margin::Numbers);
  ASSERT_EQ(selected.size(), 1);
  EXPECT_EQ(selected[0][0], 8);
  clickIn(9, Margin::Signs);
  EXPECT_EQ(m_editor.breakpoints(), Lines{});
  EXPECT_EQ(changed.size(), 2);

  m_editor.toggleBreakpoint(0);
  m_editor.toggleBreakpoint(99);
  m_editor.clearBreakpoints();
  EXPECT_EQ(changed.size(), 2);
  m_editor.setReadOnly(true);
  clickIn(7, Margin::Signs);
  EXPECT_EQ(m_editor.breakpoints(), Lines{});
  EXPECT_EQ(selected.size(), 2);
}

TEST_F(EditorMargin, BreakpointsFollowTheirLines) {
  for (const int line : {7, 8, 9}) m_editor.toggleBreakpoint(line);
  QSignalSpy changed(&m_editor, &CodeEditor::breakpointsChanged);
  m_editor.insertAt("// Two\n// more\n", 6, 0);
  EXPECT_EQ(m_editor.breakpoints(), (Lines{9, 10, 11}));
  m_editor.insertAt(" ", 9, 2);
  EXPECT_EQ(changed.size(), 1);

  m_editor.setSelection(10, 0, 11, 0);
  m_editor.removeSelectedText();
  EXPECT_EQ(m_editor.breakpoints(), (Lines{9, 10}));
  m_editor.setCursorPosition(9, 0);
  m_editor.SendScintilla(QsciScintilla::SCI_DELETEBACK);
  EXPECT_EQ(m_editor.breakpoints(), Lines{9});
  m_editor.toggleBreakpoint(9);
  EXPECT_EQ(m_editor.breakpoints(), Lines{});
  EXPECT_EQ(changed.size(), 4);
}

TEST_F(EditorMargin, AnErrorIsACrossAndABreakpointADotAndALineShowsBoth) {
  m_editor.showFindings({{.line = 7}, {.line = 9}});
  m_editor.toggleBreakpoint(8);
  m_editor.toggleBreakpoint(9);
  const auto isInked = [](const QImage& image, int x, int y) {
    return image.pixelColor(x, y).red() > image.pixelColor(x, y).green() + 100;
  };
  const QImage error = sign(7);
  const QImage breakpoint = sign(8);
  const QPoint centre = error.rect().center();
  const int aside = error.height() / 4;
  EXPECT_TRUE(isInked(error, centre.x(), centre.y()));
  EXPECT_FALSE(isInked(error, centre.x(), centre.y() + aside));
  EXPECT_TRUE(isInked(breakpoint, centre.x(), centre.y() + aside));
  const QImage both = sign(9);
  EXPECT_TRUE(isInked(both, both.width() / 4, centre.y()));
  EXPECT_TRUE(isInked(both, 3 * both.width() / 4, centre.y()));
}

TEST_F(EditorMargin, WarpsStandBesideTheirLinesAndNeverMoveTheText) {
  count(kAdd + QString(100, '\n'));
  const long start = textStart();
  const auto isTinted = [&](int line) {
    return (m_editor.markersAtLine(line - 1) & 1 << CodeEditor::CurrentLine) != 0;
  };
  m_editor.showWarps({{9, "w0", true}, {9, "w1"}, {8, "w2-7"}});
  EXPECT_EQ(tags(9), "w1 w0");
  EXPECT_EQ(m_editor.margin().tagsOf(9).back().shape, Margin::Tag::Shape::Arrow);
  EXPECT_EQ(tags(8), "w2-7");
  EXPECT_TRUE(isTinted(9));
  EXPECT_FALSE(isTinted(8));

  m_editor.showWarps({{100, "w31", true}, {8, "w0,2,4,6,8,10,12,14,16,18"}, {999, "w1"}});
  EXPECT_FALSE(isTinted(9));
  EXPECT_TRUE(m_editor.viewport()->rect().contains(m_editor.margin().cell(100, Margin::Notes)));
  const QRectF longest = m_editor.margin().tagsOf(8).at(0).rect;
  EXPECT_GE(longest.left(), 0);
  EXPECT_LE(longest.right(), m_editor.margin().width());
  EXPECT_EQ(textStart(), start);

  m_editor.showWarps({});
  EXPECT_EQ(tags(100), "");
  EXPECT_EQ(tags(9), "1/32");
  EXPECT_FALSE(isTinted(100));
  EXPECT_EQ(textStart(), start);
}

}  // namespace
}  // namespace gridlens::gui
