#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>

#include "app/gui/views/table/listing_view.hpp"
#include "core/platform/files.hpp"
#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

class Table : public ViewsTest {
 protected:
  Table() {
    open(ResultTabs::Tab::Table);
    tester.emplace(view().model(), QAbstractItemModelTester::FailureReportingMode::Fatal);
  }

  ListingView& view() { return find<ListingView>(); }
  int rows() { return view().model()->rowCount(); }
  QString cell(int row, int column) { return view().model()->index(row, column).data().toString(); }
  QString line(int row) {
    QStringList cells;
    for (int column = 0; column < view().model()->columnCount(); ++column) cells << cell(row, column);
    return cells.join(' ').trimmed();
  }
  QString status() { return find<QLabel>("status").text(); }

  int filter(const QString& text) {
    find<QLineEdit>("filter").clear();
    QTest::keyClicks(&find<QLineEdit>("filter"), text);
    settle();
    return rows();
  }
  void clickHeading(int column) {
    QHeaderView& header = *view().horizontalHeader();
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                      {header.sectionViewportPosition(column) + header.sectionSize(column) / 2, 8});
    settle();
  }
  QPoint pixelOfRow(int row) { return view().visualRect(view().model()->index(row, 1)).center(); }
  QStringList exported() {
    tabs.exportTable(folder.filePath("table.csv"));
    return QString::fromStdString(readTextFile(folder.filePath("table.csv").toStdString()).text).trimmed().split('\n');
  }

  std::optional<QAbstractItemModelTester> tester;
};

TEST_F(Table, HasARowForEachPositionWithAllTwelveBuiltIns) {
  show(kVolume);
  EXPECT_EQ(rows(), 12 * 15 * 4);
  EXPECT_EQ(line((3 * 15 + 7) * 12 + 10), "10 7 3 inside 1 2 1 3 1 1 3 5 2 4 3 2");
  EXPECT_EQ(cell(11, 3), "outside");
  EXPECT_EQ(view().model()->headerData(15, Qt::Horizontal, Qt::AccessibleTextRole).toString(), "gridDim.z");
}

TEST_F(Table, ListsElementsThatNoThreadCovers) {
  show(kImage, {"grid=(4, 6)"});
  EXPECT_EQ(rows(), 64 * 48 + 6 * 44);
  EXPECT_EQ(filter("uncovered"), 6 * 44);
  EXPECT_EQ(line(0), "64 0 0 uncovered");
}

TEST_F(Table, ListsTheElementsOfABufferAndThoseOutsideIt) {
  show(kAdd, {"limit=1024"});
  choose("rows", "elements of c");
  EXPECT_EQ(rows(), 1024);
  EXPECT_EQ(line(999), "c[999] 2997 written 1 0 231 0 0 3 0 0 256 1 1 4 1 1");
  EXPECT_EQ(line(1000), "c[1000]  out of bounds 1 0 232 0 0 3 0 0 256 1 1 4 1 1");
}

TEST_F(Table, SortsByNumberBothWaysWithEmptyCellsLast) {
  show(kAdd, {"limit=990"});
  choose("rows", "elements of c");
  clickHeading(5);
  EXPECT_EQ(cell(1, 0), "c[256]") << "ties keep their order";
  EXPECT_EQ(cell(4 * 10, 5), "10");
  EXPECT_EQ(cell(990, 0), "c[990]");
  clickHeading(5);
  EXPECT_EQ(cell(0, 0), "c[255]");
  EXPECT_EQ(cell(990, 0), "c[990]");
  EXPECT_FALSE(view().selectionModel()->hasSelection());
  clickHeading(2);
  EXPECT_EQ(cell(0, 2), "never written");

  show(kAdd, {"limit=500"});
  EXPECT_EQ(cell(0, 0), "c[500]") << "the sorting outlives a rerun";
}

TEST_F(Table, Filters) {
  show(kAdd, {"limit=1024"});
  choose("rows", "elements of c");
  EXPECT_EQ(filter("blockIdx.x = 3"), 256);
  EXPECT_EQ(status(), "256 of 1024 rows");
  EXPECT_EQ(filter("blockidx.x != 0 && threadIdx.x<8"), 24);
  EXPECT_EQ(filter("value >= 2994, reads == 0"), 2);
  EXPECT_EQ(filter("out of bounds and element <= 1001"), 2);
  EXPECT_EQ(filter("state != written"), 24);
  EXPECT_EQ(filter("c[99]"), 1);
  EXPECT_EQ(filter("2997"), 1);
  EXPECT_EQ(filter("race"), 0);
}

TEST_F(Table, SaysWhatIsWrongWithAFilter) {
  show(kAdd);
  EXPECT_EQ(filter("blok = 3"), 1024);
  EXPECT_TRUE(status().startsWith("Not filtered: there is no column 'blok'"));
  filter("x > many");
  EXPECT_EQ(status(), "Not filtered: x > needs a number");
  filter("state < 3");
  EXPECT_EQ(status(), "Not filtered: compare a state with = or !=");
}

TEST_F(Table, SharesTheSelectionAndPreviewsAHover) {
  show(kAdd);
  QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, pixelOfRow(3));
  EXPECT_EQ(selection.selected(), Target::ofThread({0, 3}));
  QTest::keyClick(&view(), Qt::Key_Down);
  EXPECT_EQ(selection.selected(), Target::ofThread({0, 4}));

  selection.select(Target::ofElement("c", 700));
  settle();
  EXPECT_EQ(view().currentIndex().row(), 700);
  EXPECT_EQ(selection.selected(), Target::ofElement("c", 700));
  EXPECT_TRUE(view().viewport()->rect().contains(pixelOfRow(700)));

  QTest::mouseMove(view().viewport(), pixelOfRow(702));
  settle();
  EXPECT_EQ(selection.hovered(), Target::ofThread({2, 190}));
  EXPECT_TRUE(view().model()->index(702, 0).data(Qt::BackgroundRole).isValid());

  choose("rows", "elements of a");
  selection.select(Target::ofElement("b", 12));
  settle();
  EXPECT_EQ(cell(view().currentIndex().row(), 0), "b[12]");
}

TEST_F(Table, CopiesTheSelectedRows) {
  show(kAdd);
  QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, pixelOfRow(1));
  QTest::mouseClick(view().viewport(), Qt::LeftButton, Qt::ShiftModifier, pixelOfRow(3));
  settle();
  QTest::keySequence(&view(), QKeySequence::Copy);
  const QStringList lines = QGuiApplication::clipboard()->text().trimmed().split('\n');
  ASSERT_EQ(lines.size(), 4);
  EXPECT_TRUE(lines[0].startsWith("x\ty\tz\tstate\tthreadIdx.x"));
  EXPECT_TRUE(lines[3].startsWith("3\t0\t0\t\"inside\"\t3"));
}

TEST_F(Table, ExportsItsRowsAsArrangedAndTextStaysText) {
  show(R"(//@ out float q[4]
//@ divide<<<1, 4>>>(q)
__global__ void divide(float* q) { q[threadIdx.x] = -0.1f / threadIdx.x; })");
  choose("rows", "elements of q");
  EXPECT_EQ(filter("value = -0.1"), 1);
  filter("element < 2");
  clickHeading(0);
  clickHeading(0);
  open(ResultTabs::Tab::Elements);
  const QStringList lines = exported();
  ASSERT_EQ(lines.size(), 3);
  EXPECT_TRUE(lines[0].startsWith("element,value,state,writes,reads,threadIdx.x,"));
  EXPECT_EQ(lines[1], R"("q[1]",-0.1,"written",1,0,1,0,0,0,0,0,4,1,1,1,1,1)");
  EXPECT_TRUE(lines[2].startsWith(R"("q[0]","'-inf",)"));
  EXPECT_THROW(tabs.exportTable(folder.filePath("missing/table.csv")), Error);
}

TEST_F(Table, PagesPastAMillionRowsButSortsAndFiltersAcrossThem) {
  tester.reset();  // It visits every row.
  show(kAdd, {"n=1100000"});
  EXPECT_EQ(rows(), 1 << 20);
  selection.select(Target::ofThread({4200, 5}));
  settle();
  EXPECT_TRUE(status().contains("part 2 of 2"));
  EXPECT_EQ(cell(view().currentIndex().row(), 0), QString::number(4200 * 256 + 5));

  selection.select({});
  choose("rows", "elements of c");
  EXPECT_EQ(status(), "1,100,000 rows, page 1 of 2");
  press("nextPage");
  EXPECT_EQ(cell(0, 0), "c[1048576]");
  clickHeading(1);
  clickHeading(1);
  EXPECT_EQ(cell(0, 0), "c[1099999]");
  EXPECT_EQ(filter("threadIdx.x = 0"), 4297);
}

}  // namespace
}  // namespace gridlens::gui
