#include <QApplication>
#include <QLabel>
#include <QSignalSpy>
#include <QWheelEvent>

#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

using Elements = ViewsTest;

TEST_F(Elements, OpensOnTheWrittenBufferColouredByBlock) {
  EXPECT_EQ(board().message(), "Nothing has run yet.");
  const QSignalSpy shown(&tabs, &ResultTabs::shown);
  show(kAdd);
  EXPECT_EQ(shown.count(), 1);
  EXPECT_EQ(picture().title, "c");
  EXPECT_EQ(mainColour(imageOf(cellOf(1))), mainColour(imageOf(cellOf(254))));
  EXPECT_NE(mainColour(imageOf(cellOf(254))), mainColour(imageOf(cellOf(257))));
  EXPECT_EQ(board().legendTexts().mid(0, 5), (QStringList{"block", "0", "1", "2", "3"}));
  EXPECT_EQ(picture().describe(cellOf(999)), "c[999] = 2997\nwritten by thread 231 of block 3");
  EXPECT_TRUE(canvas().accessibleName().startsWith("Map of c"));
}

TEST_F(Elements, EveryColouringPutsItsNumberInTheCell) {
  show(kImage);
  const Cell cell = cellOf(19 * 70 + 53);  // Thread (5, 3) of block (3, 2).
  EXPECT_EQ(cell, (Cell{53, 19}));
  const std::vector<std::pair<QString, std::string>> numbers{
      {"thread", "5,3"},   {"warp", "1"},       {"lane", "21"},       {"writes", "1"},      {"reads", ""},
      {"loop pass", "0"},  {"value", "-1383"},  {"threadIdx.x", "5"}, {"threadIdx.y", "3"}, {"threadIdx.z", "0"},
      {"blockIdx.x", "3"}, {"blockIdx.y", "2"}, {"blockIdx.z", "0"},  {"blockDim.x", "16"}, {"blockDim.y", "8"},
      {"blockDim.z", "1"}, {"gridDim.x", "5"},  {"gridDim.y", "6"},   {"gridDim.z", "1"}};
  for (const auto& [colouring, number] : numbers) {
    choose("colouring", colouring);
    EXPECT_EQ(picture().textAt(cell).main, number) << colouring.toStdString();
    EXPECT_FALSE(board().legendTexts().isEmpty());
  }
  choose("colouring", "blockIdx.y");
  EXPECT_EQ(picture().shadeAt({0, 19}), picture().shadeAt(cell));
  EXPECT_NE(picture().shadeAt({53, 0}), picture().shadeAt(cell));
}

TEST_F(Elements, OutOfBoundsWritesAreDrawnPastTheEdge) {
  show(kAdd, {"limit=1024"});
  choose("buffer", "c");
  EXPECT_EQ(picture().alert, "24 past the end");
  EXPECT_EQ(picture().markAt(cellOf(1023)), Mark::OutOfBounds);
  EXPECT_EQ(picture().markAt(cellOf(999)), Mark::None);
  EXPECT_TRUE(board().legendTexts().contains("out of bounds"));
  click(cellOf(1010));
  EXPECT_EQ(selection.selected(), Target::ofElement("c", 1010));
}

TEST_F(Elements, FarStraysStayInThePicture) {
  show(R"(//@ int a[64]
//@ far<<<1, 2>>>(a)
__global__ void far(int* a) { a[threadIdx.x ? 1000000000 : -5000] = 1; })");
  EXPECT_EQ(picture().alert, "1 before the start, 1 past the end");
  EXPECT_LT(picture().layout.bounds().height, 20);
  for (const std::int64_t element : {-5000, 1'000'000'000}) {
    click(cellOf(element));
    EXPECT_EQ(selection.selected(), Target::ofElement("a", element));
  }
}

TEST_F(Elements, FaultsDifferByPatternAndNotOnlyByColour) {
  show(R"(//@ out int a[8]
//@ bad<<<1, 4>>>(a)
__global__ void bad(int* a) { a[threadIdx.x < 2 ? 1 : threadIdx.x == 2 ? 3 : 9] = threadIdx.x; })");
  EXPECT_EQ(picture().markAt(cellOf(1)), Mark::Race);
  EXPECT_EQ(picture().markAt(cellOf(6)), Mark::Unwritten);
  EXPECT_EQ(picture().markAt(cellOf(9)), Mark::OutOfBounds);
  // How many pixels of a corner stand out from their background.
  const auto ink = [&](std::int64_t element) {
    const QImage corner = imageOf(cellOf(element)).copy(5, 44, 14, 14);
    const int background = qGray(mainColour(corner));
    int count = 0;
    for (int each = 0; each < 14 * 14; ++each)
      count += std::abs(qGray(corner.pixel(each % 14, each / 14)) - background) > 12;
    return count;
  };
  EXPECT_EQ(ink(3), 0);
  EXPECT_GT(ink(6), 0);
  EXPECT_GT(ink(9), ink(6));
  EXPECT_GT(ink(1), ink(9));
}

TEST_F(Elements, OneBadElementAmongMillionsIsSeenAndCanBeClicked) {
  show(R"(//@ out char a[2048][2048]
//@ fill<<<16384, 256>>>(a)
__global__ void fill(char* a) { int i = blockIdx.x * 256 + threadIdx.x; if (i != 3000001) a[i] = 1; })");
  const QPoint spot = pixelOf(cellOf(3'000'001));
  ASSERT_LT(canvas().viewport().smallerSide(), 0.5);
  EXPECT_EQ(mainColour(canvas().grab({spot - QPoint(1, 1), QSize(3, 3)}).toImage()), Theme::current().error.rgb());
  click(cellOf(3'000'001));
  EXPECT_EQ(selection.selected(), Target::ofElement("a", 3'000'001));

  QTest::keyClick(&canvas(), Qt::Key_Return);
  EXPECT_GT(canvas().viewport().smallerSide(), 40);
  EXPECT_TRUE(canvas().viewport().visible().contains(cellOf(3'000'001)));
}

TEST_F(Elements, WheelZoomsAboutThePointerAndDraggingPans) {
  show(kAdd, {"n=200000"});
  const QPoint middle = canvas().viewport().area.center().toPoint() + QPoint(40, 30);
  const QPointF before = canvas().viewport().placeAt(middle);
  QWheelEvent wheel(middle, middle, {}, {0, 120 * 8}, {}, {}, Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&canvas(), &wheel);
  const Viewport zoomed = canvas().viewport();
  EXPECT_GT(zoomed.smallerSide(), 5);
  EXPECT_LT((zoomed.placeAt(middle) - before).manhattanLength(), 0.5);

  QTest::mousePress(&canvas(), Qt::LeftButton, {}, middle);
  QTest::mouseMove(&canvas(), middle - QPoint(100, 0));
  QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, middle - QPoint(100, 0));
  EXPECT_NEAR(canvas().viewport().corner.x(), zoomed.corner.x() + 100 / zoomed.cell.width(), 0.1);
  EXPECT_TRUE(selection.selected().empty());

  press("fit");
  EXPECT_TRUE(canvas().isFitting());
}

TEST_F(Elements, ChoicesOutliveARerunButNotAnotherDocument) {
  show(kAdd);
  choose("buffer", "a");
  choose("colouring", "lane");
  press("zoomIn");
  show(kAdd, {"n=900"});
  EXPECT_EQ(picture().title, "a");
  EXPECT_THAT(picture().subtitle, testing::HasSubstr("[900]"));
  EXPECT_EQ(board().legendTexts().front(), "lane");
  EXPECT_FALSE(canvas().isFitting());

  ResultTabs pinned(&selection);
  pinned.show();
  pinned.setResult(tabs.result());
  pinned.showSameAs(tabs);
  ASSERT_TRUE(QTest::qWaitFor([&] { return !pinned.isBusy(); }, 60'000));
  EXPECT_EQ(pinned.findChild<Canvas*>()->picture()->title, "a");
  EXPECT_EQ(pinned.findChild<Canvas*>()->picture()->legend, picture().legend);

  tabs.resetView();
  settle();
  EXPECT_EQ(picture().title, "c");
  EXPECT_TRUE(canvas().isFitting());
}

TEST_F(Elements, ALineCanBeRewrappedAndAVolumeSliced) {
  show(kAdd);
  EXPECT_FALSE(shows("slice"));
  enter("rowLength", 100);
  EXPECT_EQ(cellOf(205), (Cell{5, 2}));

  tabs.resetView();
  show(kVolume);
  EXPECT_EQ(picture().layout.sliceCount(), 4);
  enter("slice", 2);
  click({4, 6});
  EXPECT_EQ(selection.selected(), Target::ofElement("v", (2 * 13 + 6) * 11 + 4));
  selection.select(Target::ofElement("v", 3 * 13 * 11));
  settle();
  EXPECT_EQ(picture().layout.firstSlice(), 3);
}

TEST_F(Elements, ASharedArrayIsThatOfTheChosenBlock) {
  show(kReverse);
  EXPECT_FALSE(shows("block"));
  choose("buffer", "tile (shared)");
  enter("block", 1);
  EXPECT_EQ(picture().describe(cellOf(3)),
            "tile[3] = 67\nwritten by thread 3 of block 1\nread by thread 60 of block 1");
  choose("side", "reader");
  EXPECT_EQ(picture().textAt(cellOf(3)).main, "60");
  click(cellOf(3));
  EXPECT_EQ(selection.selected().block, 1U);
  selection.select(Target::ofBlock(0));
  settle();
  EXPECT_THAT(picture().subtitle, testing::HasSubstr("block 0"));

  choose("buffer", "all");
  choose("side", "writer");
  click(cellOf(70));
  EXPECT_THAT(picture(1).subtitle, testing::HasSubstr("block 1"));
  EXPECT_TRUE(isLit(6, 1) && isLit(57, 1) && !isLit(7, 1));
}

TEST_F(Elements, SelectingAnOutputLightsTheInputsThatItsThreadRead) {
  show(kAdd);
  choose("buffer", "all");
  ASSERT_EQ(board().pictures().size(), 3U);
  const QRgb before = mainColour(imageOf(cellOf(100, 0), 0));
  click(cellOf(700, 2), 2);
  for (const std::size_t input : {0, 1}) {
    EXPECT_TRUE(isLit(700, input));
    EXPECT_FALSE(isLit(701, input));
  }
  EXPECT_NE(mainColour(imageOf(cellOf(100, 0), 0)), before) << "the rest is dimmed";

  point(cellOf(30, 2), 2);
  EXPECT_EQ(selection.hovered(), Target::ofElement("c", 30));
  EXPECT_TRUE(isLit(30, 0, true));
  EXPECT_TRUE(isLit(700, 0));
  QEvent leave(QEvent::Leave);
  QCoreApplication::sendEvent(&canvas(2), &leave);
  settle();
  EXPECT_FALSE(isLit(30, 0, true));
}

TEST_F(Elements, FollowsASelectionMadeElsewhere) {
  show(kAdd);
  selection.select(Target::ofBlock(1));
  settle();
  EXPECT_TRUE(isLit(256) && isLit(511) && !isLit(512));
  selection.select(Target::ofLine(12));
  settle();
  EXPECT_TRUE(isLit(0) && isLit(999));
  selection.select(Target::ofLine(11));
  settle();
  EXPECT_EQ(board().pictures().size(), 3U) << "the line touches only the other two";
  EXPECT_TRUE(isLit(0, 0) && isLit(0, 1) && !isLit(0, 2));

  choose("buffer", "b");
  canvas().closeIn({0, 0});
  choose("buffer", "c");
  selection.select(Target::ofElement("b", 990));
  settle();
  EXPECT_EQ(picture().title, "b");
  EXPECT_FALSE(canvas().isFitting());
  EXPECT_TRUE(canvas().viewport().visible().contains(cellOf(990)));
}

TEST_F(Elements, TheKeyboardMovesTheSelection) {
  show(kImage);
  for (const Qt::Key key : {Qt::Key_Home, Qt::Key_Right, Qt::Key_Right, Qt::Key_Down}) QTest::keyClick(&canvas(), key);
  EXPECT_EQ(selection.selected(), Target::ofElement("negative", 72));
  EXPECT_TRUE(canvas().accessibleDescription().startsWith("negative[1][2]"));
  QTest::keyClick(&canvas(), Qt::Key_Escape);
  EXPECT_TRUE(selection.selected().empty());
}

TEST_F(Elements, ShowsTheLaunchThatIsChosen) {
  show(std::string(kAdd) + "\n//@ add<<<1, 8>>>(a, b, c, 4)");
  selection.setLaunch(1);
  settle();
  EXPECT_TRUE(picture().describe(cellOf(4)).ends_with("not touched in this launch"));
  show(kAdd);
  EXPECT_EQ(board().message(), "This run has no such launch.");
}

TEST_F(Elements, FollowsTheThemeAndSaysWhenItIsStale) {
  show(kAdd);
  const QPalette light = QApplication::palette();
  QPalette dark = light;
  dark.setColor(QPalette::Base, QColor(20, 20, 20));
  dark.setColor(QPalette::Text, Qt::white);
  QApplication::setPalette(dark);
  settle();
  EXPECT_EQ(canvas().grab().toImage().pixelColor(0, canvas().height() - 1), QColor(20, 20, 20));
  QApplication::setPalette(light);

  tabs.setStale(true);
  EXPECT_TRUE(find<QLabel>("notice").text().startsWith("Out of date"));
  EXPECT_EQ(picture().title, "c");
  tabs.setStale(false);
  EXPECT_EQ(find<QLabel>("notice").text(), "");
}

TEST_F(Elements, EveryTabAnswersForEmptyIllegalAndPartialLaunches) {
  const std::vector<std::vector<std::string>> oddities{
      {"n=0"}, {"n=1"}, {"block=2048"}, {"block=0"}, {"block=(1<<40, 1<<40)"}};
  for (const auto& settings : oddities) {
    show(kAdd, settings);
    selection.select(Target::ofThread({3, 200}));
    for (const auto tab :
         {ResultTabs::Tab::Table, ResultTabs::Tab::Threads, ResultTabs::Tab::Tiling, ResultTabs::Tab::Elements}) {
      open(tab);
      if (tab != ResultTabs::Tab::Table) {
        EXPECT_NE(board().pictures().empty(), board().message().isEmpty()) << settings.front();
      }
    }
  }
  EXPECT_TRUE(board().heading().front().contains("did not run"));
  show(kAdd, {}, {.maxBlocks = 2});
  EXPECT_TRUE(board().heading().front().startsWith("Only 2 of 4 blocks"));
}

}  // namespace
}  // namespace gridlens::gui
