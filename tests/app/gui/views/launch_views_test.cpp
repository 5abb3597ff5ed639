#include <QLabel>
#include <QSignalSpy>
#include <QSlider>
#include <QTableView>

#include "app/gui/views/controls/play_bar.hpp"
#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

using Tab = ResultTabs::Tab;
using TilingView = ViewsTest;
using ThreadsView = ViewsTest;

class Play : public ViewsTest {
 protected:
  bool isRevealed(std::int64_t element) {
    return mainColour(imageOf(cellOf(element))) != Paints(Theme::current()).colour(shades::kNotYet);
  }
  QString caption() { return find<QLabel>("step").text(); }
  void scrub(Qt::Key key) {
    QTest::keyClick(&find<QSlider>("scrubber"), key);
    settle();
  }
};

TEST_F(TilingView, WritesOutTheArithmeticAndHatchesTheOverhang) {
  open(Tab::Tiling);
  show(kImage);
  EXPECT_EQ(
      board().heading(),
      (QStringList{"x: Ceiling[70 / 16] = 5 blocks, 80 threads, 10 past the edge",
                   "y: Ceiling[44 / 8] = 6 blocks, 48 threads, 4 past the edge",
                   "3840 threads for 3080 elements: 760 outside (19.8%). Rounding down would leave 520 uncovered."}));
  EXPECT_EQ(picture().markAt({69, 43}), Mark::None);
  EXPECT_EQ(picture().markAt({70, 0}), Mark::Overhang);
  EXPECT_EQ(picture().markAt({0, 44}), Mark::Overhang);
  EXPECT_NE(imageOf({66, 2}), imageOf({75, 2})) << "both are of one block";

  const QPoint border = canvas().viewport().pixelOf({16, 2}).toPoint() + QPoint(0, 3);
  EXPECT_LT(qGray(canvas().grab().toImage().pixel(border)), 80);
}

TEST_F(TilingView, MarksWhatAShortGridLeavesUncovered) {
  open(Tab::Tiling);
  show(kImage, {"grid=(4, 6)"});
  EXPECT_EQ(picture().markAt({64, 0}), Mark::Uncovered);
  EXPECT_TRUE(board().heading().back().endsWith("264 elements uncovered unless the kernel loops."));
  EXPECT_EQ(picture().describe({69, 1}), "position (69, 1): no thread stands here");
}

TEST_F(TilingView, ShowsEachBuiltInOnEachSlice) {
  open(Tab::Tiling);
  show(kVolume);
  EXPECT_EQ(picture().layout.sliceCount(), 4);
  enter("slice", 3);
  const std::array expected{1, 2, 1, 3, 1, 1, 3, 5, 2, 4, 3, 2};  // At (10, 7, 3).
  for (std::size_t each = 0; each < expected.size(); ++each) {
    choose("colouring",
           QString(std::array{"threadIdx.", "blockIdx.", "blockDim.", "gridDim."}[each / 3]) + "xyz"[each % 3]);
    EXPECT_EQ(picture().textAt({10, 7}).main, std::to_string(expected[each])) << each;
  }
  click({10, 7});
  EXPECT_EQ(selection.selected(), Target::ofThread({(1 * 3 + 1) * 4 + 3, (1 * 5 + 2) * 3 + 1}));
}

TEST_F(TilingView, OutlinesTheThreadOfASelectedElement) {
  show(kImage);
  click({53, 19});
  open(Tab::Tiling);
  ASSERT_EQ(canvas().highlight(false).outlines.size(), 1U);
  EXPECT_EQ(cornerOf(canvas().highlight(false).outlines.front()), (Cell{53, 19}));
}

TEST_F(TilingView, AnswersForTheLargestLaunchByRunningOnlyWhatIsInView) {
  open(Tab::Tiling);
  show(R"(//@ idle<<<dim3(2147483647, 65535, 65535), dim3(32, 32)>>>()
__global__ void idle() {})",
       {}, {.maxBlocks = 1});
  EXPECT_TRUE(board().legendTexts().contains("zoom in for colours"));
  choose("colouring", "blockIdx.x");
  QTest::keyClick(&canvas(), Qt::Key_End);
  QTest::keyClick(&canvas(), Qt::Key_Return);
  settle();
  const Cell last{2147483647LL * 32 - 1, 65535 * 32 - 1};
  EXPECT_EQ(picture().textAt(last).main, "2147483646");
  EXPECT_EQ(picture().textAt({0, 0}).main, "");

  QTest::keyClick(&canvas(), Qt::Key_Home);
  settle();
  EXPECT_EQ(picture().textAt({0, 0}).main, "0");

  open(Tab::Threads);
  EXPECT_EQ(picture(1).title, "block (0, 0, 0)");
  open(Tab::Table);
  press("lastPage");
  const QAbstractItemModel& rows = *find<QTableView>().model();
  EXPECT_EQ(rows.index(rows.rowCount() - 1, 0).data().toLongLong(), last.x);
  EXPECT_EQ(rows.index(rows.rowCount() - 1, 9).data().toInt(), 65534) << "blockIdx.z";
}

TEST_F(ThreadsView, OpensOnTheBlockWithIdleThreads) {
  open(Tab::Threads);
  show(kAdd);
  EXPECT_EQ(board().heading().front(), "1024 threads: 1000 working, 24 idle. A block of 256 is 8 warps.");
  EXPECT_EQ(picture(1).title, "block 3");
  EXPECT_EQ(picture(1).describe({7, 7}), "thread 231 of block 3: working\nwarp 7, lane 7");
  EXPECT_EQ(picture(1).markAt({8, 7}), Mark::Idle);
  EXPECT_NE(picture(0).shadeAt({2, 0}), picture(0).shadeAt({3, 0}));
}

TEST_F(ThreadsView, ShowsFaultingThreadsAndThePartialLastWarp) {
  open(Tab::Threads);
  show(kAdd, {"n=150", "limit=160", "block=100"});
  EXPECT_TRUE(board().heading().front().endsWith("4 warps, the last with only 4 of its 32 lanes."));
  EXPECT_EQ(picture(0).markAt({1, 0}), Mark::Faulting);
  EXPECT_EQ(picture(1).markAt({18, 1}), Mark::Faulting);
  EXPECT_EQ(picture(1).describe({4, 3}), "warp 3, lane 4: the block has no thread for it");
}

TEST_F(ThreadsView, ClickingABlockOpensItAndClickingALaneSelectsItsThread) {
  open(Tab::Threads);
  show(kAdd);
  click({1, 0}, 0);
  EXPECT_EQ(picture(1).title, "block 1");
  click({5, 2}, 1);
  EXPECT_EQ(selection.selected(), Target::ofThread({1, 69}));
  open(Tab::Elements);
  EXPECT_TRUE(isLit(256 + 69));

  click(cellOf(600));
  open(Tab::Threads);
  EXPECT_EQ(picture(1).title, "block 2");
  EXPECT_EQ(cornerOf(canvas(1).highlight(false).outlines.at(0)), (Cell{88 % 32, 88 / 32}));
  enter("block", 0);
  EXPECT_EQ(picture(1).title, "block 0");
}

TEST_F(Play, RevealsBlocksForwardAndBack) {
  show(kAdd);
  scrub(Qt::Key_Home);
  EXPECT_FALSE(isRevealed(40));
  press("forward");
  press("forward");
  EXPECT_EQ(caption(), "block 1");
  EXPECT_TRUE(isRevealed(40) && isRevealed(300) && !isRevealed(600));
  EXPECT_TRUE(isLit(300, 0, true) && !isLit(40, 0, true));
  press("back");
  EXPECT_FALSE(isRevealed(300));
  scrub(Qt::Key_End);
  EXPECT_TRUE(isRevealed(999));
}

TEST_F(Play, StepsByWarpAndByBarrier) {
  show(kReverse);
  choose("unit", "by barrier");
  scrub(Qt::Key_Home);
  press("forward");
  EXPECT_EQ(picture().shadeAt(cellOf(5)), shades::kOtherSide) << "it is read before the barrier and written after it";
  press("forward");
  EXPECT_EQ(caption(), "block 0, past barrier 1");
  EXPECT_TRUE(isRevealed(5) && isRevealed(60) && !isRevealed(70));

  choose("unit", "by warp");
  press("back");
  EXPECT_NE(picture().shadeAt(cellOf(5)), picture().shadeAt(cellOf(60)));
}

TEST_F(Play, TheThreadsAndSharedArraysShownAreThoseOfTheRunningBlock) {
  show(kReverse);
  choose("buffer", "tile (shared)");
  choose("unit", "by warp");
  press("back");
  EXPECT_THAT(picture().subtitle, testing::HasSubstr("block 1"));
  open(Tab::Threads);
  EXPECT_EQ(picture(1).title, "block 1");
  EXPECT_EQ(canvas(1).highlight(true).outlines.size(), 1U);
  open(Tab::Tiling);
  EXPECT_FALSE(shows("scrubber"));
}

TEST_F(Play, RunsToTheEndByItselfAndARerunEndsIt) {
  show(kAdd, {"n=8"});
  press("play");
  EXPECT_TRUE(QTest::qWaitFor([&] { return !find<PlayBar>().isPlaying(); }, 60'000));
  EXPECT_FALSE(find<PlayBar>().step());

  scrub(Qt::Key_Home);
  show(kAdd);
  EXPECT_TRUE(isRevealed(999));
}

TEST_F(Play, ReshufflingAsksForARunAndPlaysItsOrder) {
  show(kAdd, {"block=32"});
  const QSignalSpy asked(&tabs, &ResultTabs::reshuffleRequested);
  press("reshuffle");
  EXPECT_EQ(asked.count(), 1);
  show(kAdd, {"block=32"}, {.schedule = 7});
  EXPECT_TRUE(find<PlayBar>().isPlaying());

  scrub(Qt::Key_Home);
  EXPECT_FALSE(find<PlayBar>().isPlaying());
  std::vector<std::uint64_t> order;
  for (int step = 0; step < 8; ++step) {
    press("forward");
    order.push_back(find<PlayBar>().step().value().block.value());
    EXPECT_TRUE(isRevealed(static_cast<std::int64_t>(order.back()) * 32 + 3));
  }
  EXPECT_NE(order, (std::vector<std::uint64_t>{0, 1, 2, 3, 4, 5, 6, 7}));
}

}  // namespace
}  // namespace gridlens::gui
