#include <QAbstractButton>
#include <QComboBox>
#include <QSpinBox>
#include <QTabBar>
#include <QTreeWidget>

#include "app/gui/panels/lesson_banner.hpp"
#include "app/gui/views/hardware/occupancy_chart.hpp"
#include "app/gui/views/hardware/shapes_chart.hpp"
#include "app/gui/views/hardware/warp_chart.hpp"
#include "core/engine/gpu/backend.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

class Hardware : public WindowTest {
 protected:
  void show(const QString& text, const QString& part) {
    open(text);
    choose("View/Hardware");
    click(part);
  }
  void showLesson(const QString& name, const QString& part) {
    show(bytesOf(GRIDLENS_SOURCE_DIR "/kernels/lessons/" + name), part);
  }

  template <class Widget>
  Widget& shown() const {
    for (QWidget* widget : tabs().findChildren<QWidget*>())
      if (auto* found = dynamic_cast<Widget*>(widget); found && found->isVisible()) return *found;
    throw std::runtime_error("no such widget is visible");
  }
  QString heading() const { return shown<Chart>().heading().join(' '); }

  void spin(const QString& name, int value) const {
    named<QSpinBox>(name).setValue(value);
    settle();
  }

  void clickAt(QWidget& widget, const QRectF& place) const {
    QTest::mouseClick(&widget, Qt::LeftButton, {}, place.center().toPoint());
    settle();
  }
};

TEST_F(Hardware, MemoryListsEachLineAndOpensOnTheMostWasteful) {
  showLesson("20-bank-conflicts.cu", "Memory");
  auto& table = shown<QTreeWidget>();
  ASSERT_EQ(table.topLevelItemCount(), 4);
  EXPECT_EQ(table.currentItem()->text(1), "load from tile");
  EXPECT_EQ(table.currentItem()->text(3).trimmed(), "1024 wavefronts");
  EXPECT_TRUE(holds(heading(), "32 wavefronts, 31 of them for bank conflicts"));

  clickAt(*table.viewport(), table.visualItemRect(table.topLevelItem(0)));
  EXPECT_TRUE(holds(heading(), "load from matrix, in warp 0 of block 0: 32 lanes take 4 sectors"));
  EXPECT_EQ(workspace().selection().selected(), Target::ofLine(18));

  typeOver("tile[32][32]", "tile[32][33]");
  settle();
  clickAt(*table.viewport(), table.visualItemRect(table.topLevelItem(2)));
  EXPECT_TRUE(holds(heading(), "load from tile, in warp 0 of block 0: 32 lanes take 1 wavefront"));
}

TEST_F(Hardware, AnyWarpCanBeChosenAndALaneLeadsToItsElement) {
  show(kAdd, "Memory");
  spin("Block", 3);
  spin("Warp", 7);
  EXPECT_TRUE(holds(heading(), "load from a, in warp 7 of block 3: 8 lanes take 1 sector"));
  auto& chart = shown<WarpChart>();
  clickAt(chart, chart.laneRect(5));
  EXPECT_EQ(workspace().selection().selected(), (Target{ElementId{"a", 997}, 3, 229, 9}));

  enter("n", "900");
  EXPECT_EQ(chart.message(), "No lane of warp 7 of block 3 makes this access.");
  workspace().selection().select(Target::ofThread({1, 70}));
  settle();
  EXPECT_TRUE(holds(heading(), "warp 2 of block 1"));
}

TEST_F(Hardware, TheRequestsOfALoopCanBeSteppedThrough) {
  show(R"(//@ int a[1024]
//@ k<<<1, 32>>>(a, 3)
__global__ void k(int* a, int n) {
  for (int step = 1; step <= n; ++step) a[step * 200 + step * threadIdx.x] = 1;
})",
       "Memory");
  EXPECT_TRUE(holds(heading(), "12 sectors"));
  spin("Request", 1);
  EXPECT_TRUE(holds(heading(), "8 sectors"));
}

TEST_F(Hardware, ARefusedLaunchHasNoTrafficAndDoesNotFit) {
  show(replaced(kAdd, "256", "2000"), "Memory");
  EXPECT_TRUE(holds(shown<Chart>().message(), "did not run"));
  click("Occupancy");
  EXPECT_TRUE(holds(heading(), "does not fit the H100: a block has at most 1024 threads"));
}

TEST_F(Hardware, OccupancyFollowsTheDevice) {
  showLesson("21-occupancy.cu", "Occupancy");
  EXPECT_TRUE(holds(heading(), "H100 holds 6 blocks: 24 of its 64 warps (37.5%), limited by shared memory"));
  EXPECT_TRUE(holds(heading(), "8 of the 792 blocks"));
  named<QComboBox>("Device").setCurrentText("T4");
  ASSERT_TRUE(eventually([&] { return holds(heading(), "T4 holds 2 blocks: 8 of its 32 warps (25%)"); }));
  EXPECT_EQ(shown<OccupancyChart>().study().curve.size(), 32);
}

TEST_F(Hardware, TheGpuThatIsPresentCanBeChosenIfThereIsOne) {
  open(kAdd);
  auto& devices = named<QComboBox>("Device");
  devices.setCurrentText("This GPU");
  if (gpu::whyUnavailable()) {
    ASSERT_TRUE(eventually([&] { return devices.currentText() == "H100"; }));
    EXPECT_TRUE(holds(labels(), "the limits of this machine's GPU"));
  } else {
    EXPECT_TRUE(eventually([&] { return run().options.device->id == "present"; }));
  }
}

TEST_F(Hardware, AClickLaunchesAShapeAsOneUndoStep) {
  showLesson("22-block-shape.cu", "Block shapes");
  EXPECT_TRUE(holds(heading(), "Best 16 × 4: 0% idle, 100% occupancy, 480 sectors"));
  auto& chart = shown<ShapesChart>();
  clickAt(chart, chart.cellRect({16, 8}));
  EXPECT_EQ(launch().block, (Dim3{16, 8}));
  EXPECT_TRUE(holds(heading(), "Now 16 × 8, rank 1 of 51"));
  EXPECT_EQ(named<LessonBanner>("Lesson").tone(), Tone::Success);
  choose("Edit/Undo");
  EXPECT_EQ(launch().block, (Dim3{4, 64}));
}

TEST_F(Hardware, ShapesCanBeRankedByOneCountAndChosenByKeys) {
  show(replaced(kAdd, "cover(n), 256", "(n + 767) / 768, 768"), "Block shapes");
  named<QComboBox>("Rank by").setCurrentText("idle threads");
  EXPECT_TRUE(holds(heading(), "Now 768, rank 10 of 10: 34.9% idle"));
  for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Left, Qt::Key_Return}) QTest::keyClick(&shown<ShapesChart>(), key);
  settle();
  EXPECT_TRUE(holds(editor().text(), "add<<<cover(n), 384>>>"));
}

TEST_F(Hardware, EachPartIsExportedAndTheTabsFitTheSmallestWindow) {
  show(kAdd, "Memory");
  m_window->resize(1280, 720);
  for (const auto& [part, words] :
       {std::pair{"Memory", "sectors"}, {"Occupancy", "Waves"}, {"Block shapes", "better"}}) {
    click(part);
    tabs().exportPicture(m_folder.filePath("part.svg"));
    EXPECT_TRUE(holds(bytesOf(m_folder.filePath("part.svg")), words)) << part;
  }
  choose("View/Elements");
  const auto& bar = named<QTabBar>("Views");
  EXPECT_GE(bar.width(), bar.sizeHint().width());
}

}  // namespace
}  // namespace gridlens::gui
