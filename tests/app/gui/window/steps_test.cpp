#include <gmock/gmock.h>

#include <QComboBox>
#include <QImageReader>
#include <QLabel>
#include <QSpinBox>

#include "app/gui/panels/comparison.hpp"
#include "app/gui/views/steps/drawing_view.hpp"
#include "app/gui/views/steps/steps_page.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

using ::testing::ElementsAre;

const QString kHalving = R"(//@ in  int x[64] = i
//@ out int total[2]
//@ fold<<<2, 64>>>(x, total)
__global__ void fold(const int* x, int* total) {
  __shared__ int part[64];
  int t = threadIdx.x;
  part[t] = x[t] + blockIdx.x;
  for (int gap = 32; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) {
      int sum = part[t] + part[t + gap];
      part[t] = sum;
    }
  }
  if (t == 0) total[blockIdx.x] = part[0];
}
)";

class Steps : public WindowTest {
 protected:
  void openSteps(const QString& text) {
    open(text);
    press(QKeySequence("Ctrl+9"));
    settle();
  }
  void forward(int times = 1) const {
    for (int step = 0; step < times; ++step) press(QKeySequence("F10"));
  }
  void back() const { press(QKeySequence("Shift+F10")); }
  void stride(const QString& text) const { named<QComboBox>("Where a step stops").setCurrentText(text); }
  void pressIn(const QString& name) const { QTest::mouseClick(page().findChild<QWidget*>(name), Qt::LeftButton); }

  StepsPage& page() const { return *tabs().steps(); }
  DrawingView& view(const QString& name = "stepPicture") const { return *page().findChild<DrawingView*>(name); }
  QString caption() const { return page().findChild<QLabel*>("stepCaption")->text(); }

  const Drawing::Box& cell(const std::string& buffer, std::int64_t element) const {
    return boxWhere(view(), [&](const Drawing::Box& box) { return box.target.element == ElementId{buffer, element}; });
  }
  const Drawing::Box& variable(const std::string& name, unsigned thread) const {
    return boxWhere(view("variables"), [&](const Drawing::Box& box) {
      return box.target.thread == thread && box.tip.find(": " + name + ' ') != std::string::npos;
    });
  }
  static const Drawing::Box& boxWhere(const DrawingView& in, const std::function<bool(const Drawing::Box&)>& isIt) {
    const auto found = std::ranges::find_if(in.drawing().boxes, isIt);
    if (found == in.drawing().boxes.end()) throw std::runtime_error("no such box");
    return *found;
  }
  void clickBox(const Drawing::Box& box) const {
    QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, view().pixelsOf(box.rect).center().toPoint());
    settle();
  }
  QStringList marginOf(int line) const {
    QStringList texts;
    for (const Margin::Tag& tag : editor().margin().tagsOf(line)) texts << tag.text;
    return texts;
  }
  /// The rows of the PTX that have this marker.
  QStringList ptxWith(CodeEditor::Marker marker) const {
    const CodeEditor& ptx = named<CodeEditor>("PTX");
    QStringList rows;
    for (int row = 0; row < ptx.lines(); ++row)
      if (ptx.markersAtLine(row) & 1 << marker) rows << ptx.text(row).trimmed();
    return rows;
  }
};

TEST_F(Steps, MemoryIsAsItWasAtEachStepForwardsAndBack) {
  openSteps(kHalving);
  EXPECT_EQ(cell("part", 5).text, "");
  forward(2);
  EXPECT_EQ(caption(), "Warp 0 ran line 7 with all its 32 threads.");
  EXPECT_EQ(cell("part", 5).text, "5");
  EXPECT_EQ(cell("part", 5).shade, shades::kJustWritten);
  EXPECT_EQ(cell("x", 5).shade, shades::kJustRead);
  EXPECT_EQ(cell("part", 37).text, "");

  stride("to a barrier");
  forward(2);
  EXPECT_TRUE(holds(caption(), "The block passes the barrier"));
  EXPECT_EQ(cell("part", 5).text, "42");
  EXPECT_EQ(cell("total", 0).text, "");
  back();
  EXPECT_EQ(cell("part", 5).text, "5");
  pressIn("stepsLast");
  EXPECT_EQ(cell("total", 0).text, "2016");
}

TEST_F(Steps, AnotherBlockStartsFromWhatTheOnesBeforeLeft) {
  openSteps(kHalving);
  named<QSpinBox>("Block").setValue(1);
  settle();
  EXPECT_EQ(cell("total", 0).text, "2016");
  EXPECT_EQ(cell("total", 1).text, "");
  pressIn("stepsLast");
  EXPECT_EQ(cell("total", 1).text, "2080");
}

TEST_F(Steps, ABreakpointShowsTheLanesVariablesAndWhereWarpsStand) {
  openSteps(kHalving);
  QTest::mouseClick(editor().viewport(), Qt::LeftButton, {}, editor().margin().cell(11, Margin::Signs).center());
  forward(2);
  EXPECT_EQ(caption(), "Warp 0 ran line 11 with threads 0-15.");
  EXPECT_EQ(variable("sum", 3).text, "108");
  EXPECT_EQ(variable("sum", 3).shade, shades::kJustWritten);
  EXPECT_EQ(variable("t", 3).shade, shades::kHeld);
  EXPECT_EQ(variable("t", 20).text, "20");
  EXPECT_EQ(variable("t", 20).tone, Drawing::Tone::Muted);
  EXPECT_EQ(variable("sum", 20).text, "");
  EXPECT_NO_THROW(boxWhere(view("variables"), [](const Drawing::Box& box) { return box.text == "gap = 16"; }));
  EXPECT_THAT(marginOf(11), ElementsAre("w0"));
  EXPECT_THAT(marginOf(9), ElementsAre("w1"));
  back();
  EXPECT_EQ(variable("sum", 3).text, "38");

  press(QKeySequence("Ctrl+1"));
  EXPECT_FALSE(isMarked(11, CodeEditor::CurrentLine));
}

TEST_F(Steps, StopAtEachWriteOfTheSelectedElement) {
  openSteps(kHalving);
  stride("to a write");
  forward();
  EXPECT_EQ(caption(), "Click an element first.");
  clickBox(cell("part", 9));
  std::vector<std::string> values;
  for (int write = 0; write < 3; ++write) {
    forward();
    values.push_back(cell("part", 9).text);
  }
  EXPECT_THAT(values, ElementsAre("9", "50", "132"));
}

TEST_F(Steps, AFindingLeadsToItsBlockAndItsStep) {
  openSteps(replaced(kAdd, "if (i < n) ", ""));
  EXPECT_EQ(named<QSpinBox>("Block").value(), 3);
  stride("to a finding");
  forward();
  EXPECT_TRUE(holds(caption(), "Warp 7 ran line 9"));
  EXPECT_TRUE(holds(caption(), "out-of-bounds"));
  EXPECT_EQ(cell("c", 1000).mark, Mark::OutOfBounds);

  named<QSpinBox>("Block").setValue(0);
  settle();
  forward();
  EXPECT_TRUE(holds(caption(), "no step that shows a finding"));
  press(QKeySequence("F8"));
  settle();
  EXPECT_TRUE(holds(caption(), "Warp 7 ran line 9"));
}

TEST_F(Steps, LanesShowBothSidesOfABranchAndAClickGoesThere) {
  start();
  choose("Examples/Lesson 31:");
  press(QKeySequence("Ctrl+9"));
  click("Lanes");
  settle();
  EXPECT_TRUE(holds(QString::fromStdString(view().drawing().labels.front().text), "idle lanes in 2 of 7 rows"));
  clickBox(boxWhere(view(), [](const Drawing::Box& box) { return box.tip.ends_with("1, 3, …, 31"); }));
  EXPECT_EQ(caption(), "Warp 0 ran line 23 with threads 1, 3, …, 31.");
}

TEST_F(Steps, TwoReductionsStandSideBySide) {
  start();
  choose("Examples/Two ways to add up");
  press(QKeySequence("Ctrl+9"));
  settle();
  pressIn("stepsLast");
  click("Pin");
  typeOver("@ sequential = 0", "@ sequential = 1");
  settle();
  page().setPicture(StepPicture::Phases);
  settle();
  // The first round's leftmost sum takes in its neighbour on one side, and the middle element on the other.
  std::vector<double> reaches;
  for (const DrawingView* each : m_window->findChildren<DrawingView*>("stepPicture")) {
    const auto& arrows = each->drawing().arrows;
    ASSERT_EQ(arrows.size(), 64U + 2 * 63 + 1);
    reaches.push_back((arrows[65].from.x - arrows[64].from.x) / (arrows[1].from.x - arrows[0].from.x));
  }
  EXPECT_THAT(reaches, testing::UnorderedElementsAre(testing::DoubleNear(1, 0.01), testing::DoubleNear(32, 0.01)));
}

TEST_F(Steps, ThePtxFollowsTheCaretAndTheCurrentInstruction) {
  open(kHalving);
  press(QKeySequence("F7"));
  editor().moveCaret(9, 1);
  EXPECT_TRUE(eventually([&] { return !ptxWith(CodeEditor::SelectedLine).isEmpty(); }));
  EXPECT_TRUE(holds(labels(), "PTX, optimised"));
  EXPECT_THAT(ptxWith(CodeEditor::SelectedLine), testing::Contains("bar.sync 0;"));

  forward();
  settle();
  stride("by instruction");
  EXPECT_TRUE(holds(labels(), "PTX, unoptimised"));
  while (cell("part", 1).text.empty() && !caption().contains("line 8")) forward();
  EXPECT_TRUE(ptxWith(CodeEditor::CurrentLine).value(0).startsWith("st."));
  back();
  EXPECT_EQ(cell("part", 1).text, "");
  EXPECT_EQ(cell("x", 1).text, "1");

  auto& ptx = named<CodeEditor>("PTX");
  const auto barrier = static_cast<int>(ptx.text().split('\n').indexOf("  bar.sync 0;"));
  ptx.reveal(barrier + 1);
  QTest::mouseClick(ptx.viewport(), Qt::LeftButton, {}, ptx.margin().cell(barrier + 1, Margin::Numbers).center());
  EXPECT_EQ(workspace().selection().selected().line, 9);
}

TEST_F(Steps, ALessonsValuesStayReadableOnAProjector) {
  start();
  choose("Examples/Lesson 32:");
  for (const char* keys : {"Ctrl++", "Ctrl++", "F12", "F10"}) press(QKeySequence(keys));
  settle();
  EXPECT_EQ(cell("a", 15).text, "16");
  EXPECT_GE(cell("a", 15).textSize, 0.85);
  press(QKeySequence("F12"));
  settle();
  EXPECT_EQ(cell("a", 15).text, "16");
  click("Pin");
  settle();
  EXPECT_GE(editor().width(), m_window->width() * 3 / 10);
}

TEST_F(Steps, ABrokenEditTakesTheMarksOutOfTheMargin) {
  openSteps(kHalving);
  forward();
  EXPECT_TRUE(isMarked(6, CodeEditor::CurrentLine));
  typeOver("int t =", "int t = ;");
  settle();
  EXPECT_FALSE(isMarked(6, CodeEditor::CurrentLine));
}

TEST_F(Steps, ExportInAWebPage) {
  openSteps(kHalving);
  chooseFile("File/Export/Web Page…", "fold.html");
  QFile page(m_folder.filePath("fold.html"));
  ASSERT_TRUE(eventually([&] { return page.exists(); }));
  ASSERT_TRUE(page.open(QIODevice::ReadOnly));
  const QString packed = QString(page.readAll()).section("id=\"answers\">", 1).section('<', 0, 0);
  const QByteArray answers = qUncompress(QByteArray(4, 0) + QByteArray::fromBase64(packed.toLatin1()));
  EXPECT_TRUE(answers.contains("The block passes the barrier."));
}

TEST_F(Steps, ExportAsAnAnimation) {
  openSteps(kHalving);
  stride("to a barrier");
  chooseFile("File/Export/Steps as Animation…", "fold.gif");
  ASSERT_TRUE(eventually([&] { return QFile::exists(m_folder.filePath("fold.gif")); }));
  QImageReader gif(m_folder.filePath("fold.gif"));
  EXPECT_EQ(gif.imageCount(), 8);  // The start, six barriers and the end.
  const QImage first = gif.read();
  EXPECT_EQ(first.size(), QSize(1000, 620));
  EXPECT_NE(first, gif.read());
}

}  // namespace
}  // namespace gridlens::gui
