#include <QAbstractButton>
#include <QComboBox>
#include <QMenu>
#include <QRadioButton>
#include <QScrollBar>
#include <QSettings>
#include <QSlider>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>

#include "app/gui/document/topics.hpp"
#include "app/gui/panels/comparison.hpp"
#include "app/gui/panels/inspector.hpp"
#include "app/gui/panels/report_tabs.hpp"
#include "app/gui/views/drawing/board.hpp"
#include "app/gui/views/drawing/cell_numbers.hpp"
#include "app/gui/window/appearance.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

/// The window at 1280 x 720 with two steps of zoom.
class Projector : public WindowTest {
 protected:
  void TearDown() override {
    WindowTest::TearDown();
    setZoomPercent(100);
  }

  void project(const QString& example) {
    start();
    choose("Examples/" + example);
    press(QKeySequence("Ctrl+="));
    press(QKeySequence("Ctrl+="));
  }

  void removeGuard() const {
    typeOver("if (i < n) ", "");
    settle();
    ASSERT_TRUE(eventually([this] { return button("Fix") != nullptr; }));
    settle();
  }

  void pointAt(const Target& target) const {
    const auto [canvas, point] = placeOf(target);
    QTest::mouseMove(m_window->windowHandle(), canvas->mapTo(m_window.get(), point));
    settle();
  }

  void pointAway() const {
    QTest::mouseMove(m_window->windowHandle(), editor().mapTo(m_window.get(), QPoint(100, 10)));
    settle();
  }

  Inspector& inspector() const { return *workspace().comparison()->inspector(); }
  QRect inWindow(const QWidget& widget) const { return {widget.mapTo(m_window.get(), QPoint()), widget.size()}; }
  QRect picture() const { return inWindow(named<Board>("Pictures")); }
  QRect rowRect(int row) const { return findings().visualItemRect(findings().item(row)); }
  bool showsWhole(int row) const { return findings().viewport()->rect().contains(rowRect(row)); }
  int line() const { return findings().fontMetrics().height(); }

  void expectTabsToFit() const {
    for (const QTabBar* bar : m_window->findChildren<QTabBar*>()) {
      if (!bar->isVisible()) continue;
      SCOPED_TRACE(bar->accessibleName());
      for (const auto* arrow : bar->findChildren<QToolButton*>()) EXPECT_FALSE(arrow->isVisible());
      EXPECT_TRUE(bar->isTabVisible(bar->currentIndex()));
      const QRect seen = bar->visibleRegion().boundingRect();
      for (int tab = 0; tab < bar->count(); ++tab)
        EXPECT_TRUE(!bar->isTabVisible(tab) || bar->tabRect(tab).right() <= seen.right()) << bar->tabText(tab);
    }
    EXPECT_EQ(m_window->size(), QSize(1280, 720));
  }
};

TEST_F(Projector, EmptyPanesLeaveThePictureTheRoom) {
  project("Vector addition");
  EXPECT_FALSE(inspector().isVisible());
  EXPECT_LT(findings().height(), 2 * line());
  EXPECT_GT(picture().height(), 360);

  QTest::mouseClick(findings().viewport(), Qt::LeftButton, {}, {40, 10});
  settle();
  EXPECT_GT(rowRect(0).height(), 2 * line()) << "a click shows all that was checked";
  EXPECT_TRUE(showsWhole(0));
  press(QKeySequence("Esc"));
  EXPECT_LT(findings().height(), 2 * line());
}

TEST_F(Projector, PointingAndSelectingOpenTheInspectorAndMoveNoPicture) {
  project("Vector addition");
  for (const bool presents : {false, true}) {
    if (presents) press(QKeySequence("F12"));
    const QRect before = picture();
    pointAt(Target::ofElement("c", 600));
    EXPECT_TRUE(inspector().isVisible());
    EXPECT_TRUE(holds(inspectorText(), "thread 88 of block 2"));
    EXPECT_EQ(inspector().verticalScrollBar()->maximum(), 0);
    EXPECT_EQ(picture(), before);

    clickOn(Target::ofElement("c", 600));
    pointAway();
    EXPECT_TRUE(inspector().isVisible());
    EXPECT_EQ(picture(), before);
    press(QKeySequence("Esc"));
    EXPECT_TRUE(eventually([this] { return !inspector().isVisible(); }));
  }
}

TEST_F(Projector, TheInspectorDoesNotCoverTheSelectionsLine) {
  project("Inverting an image");
  press(QKeySequence("F12"));
  clickOn(Target::ofElement("negative", 9 * 70 + 45));
  ASSERT_TRUE(holds(inspectorText(), "on line 15"));
  const long y = editor().SendScintilla(CodeEditor::SCI_POINTYFROMPOSITION, 0, editor().positionFromLineIndex(14, 0));
  EXPECT_GE(y, 0);
  EXPECT_LE(y + editor().textHeight(0), editor().viewport()->height());
}

TEST_F(Projector, AnEarlierFilesLongNamesCostNoRoom) {
  project("Vector addition");
  const int narrow = named<QComboBox>("Buffer").width();
  open(replaced(replaced(kAdd, "float c[n]", "float theSumOfBothInputs[n]"), "b, c, n", "b, theSumOfBothInputs, n"));
  press(QKeySequence("Ctrl+0"));
  press(QKeySequence("Ctrl+="));
  press(QKeySequence("Ctrl+="));
  ASSERT_GT(named<QComboBox>("Buffer").width(), narrow);
  choose("Examples/Vector addition");
  EXPECT_EQ(named<QComboBox>("Buffer").width(), narrow);
}

TEST_F(Projector, WithoutTheCodeOnlyASelectionOpensTheInspector) {
  project("Vector addition");
  press(QKeySequence("F9"));
  const QRect before = picture();
  pointAt(Target::ofElement("c", 600));
  EXPECT_EQ(picture(), before);
  clickOn(Target::ofElement("c", 600));
  ASSERT_TRUE(eventually([this] { return inspector().isVisible(); }));
  settle();
  const QRect selected = picture();
  pointAt(Target::ofElement("c", 10));
  EXPECT_EQ(picture(), selected);
}

TEST_F(Projector, AHintIsReadWhole) {
  project("Vector addition");
  removeGuard();
  EXPECT_TRUE(holds(findings().item(0)->text(), "Guard the access"));
  EXPECT_TRUE(showsWhole(0));
  for (const char* keys : {"F8", "Ctrl+P", "F12", "Ctrl+P", "F9"}) {
    press(QKeySequence(keys));
    EXPECT_TRUE(showsWhole(0)) << keys;
    EXPECT_GT(rowRect(0).height(), 3 * line()) << keys;
  }
}

TEST_F(Projector, FindingsMoveNoPictureWhileASliderIsHeld) {
  open(replaced(replaced(kAdd, "if (i < n) ", ""), "1000", "1024"));
  const QRect before = picture();
  auto& slider = named<QSlider>("block.x slider");
  slider.setSliderDown(true);
  slider.setValue(100);
  settle();
  ASSERT_TRUE(run().hasErrors());
  EXPECT_EQ(picture(), before);
  slider.setSliderDown(false);
  settle();
  EXPECT_TRUE(showsWhole(0));
}

TEST_F(Projector, TabsNeverOverflowAndAllCanBeReached) {
  project("Sum by halving");
  expectTabsToFit();
  EXPECT_EQ(button("More"), nullptr);
  press(QKeySequence("Ctrl+P"));
  expectTabsToFit();

  const auto buttons = tabs().findChildren<QToolButton*>();
  const auto more = std::ranges::find(buttons, QString("More"), &QToolButton::text);
  ASSERT_TRUE(more != buttons.end() && (*more)->isVisible());
  emit(*more)->menu()->aboutToShow();
  (*more)->menu()->actions().back()->trigger();
  settle();
  EXPECT_EQ(tabs().tab(), ResultTabs::Tab::Translate);
  expectTabsToFit();
  press(QKeySequence("Ctrl+6"));
  EXPECT_EQ(tabs().tab(), ResultTabs::Tab::Hardware);
  expectTabsToFit();

  press(QKeySequence("Ctrl+P"));
  press(QKeySequence("Ctrl+0"));
  EXPECT_FALSE((*more)->isVisible());
}

TEST_F(Projector, ThePresentationLayoutKeepsCodePictureAndVerdictAndIsRemembered) {
  project("Vector addition");
  const QSize code = editor().size();
  const QRect ordinary = picture();
  press(QKeySequence("F12"));
  EXPECT_GT(editor().height(), code.height() + 200);
  EXPECT_GT(picture().height(), 500);
  EXPECT_THROW(named<QTabBar>("Controls"), std::runtime_error);
  EXPECT_TRUE(holds(labels(), "Result as expected"));

  const QRect large = picture();
  removeGuard();
  EXPECT_EQ(picture(), large);
  EXPECT_TRUE(holds(labels(), "Not right yet"));
  EXPECT_TRUE(findings().isVisible());
  for (int row = 0; row < 3; ++row) {
    EXPECT_TRUE(showsWhole(row));
    EXPECT_LT(rowRect(row).height(), 2 * line());
  }

  start();
  if (button("Discard")) click("Discard");  // The edit that was not saved.
  choose("Examples/Vector addition");
  EXPECT_TRUE(action("View/Presentation").isChecked());
  EXPECT_EQ(picture(), large);
  choose("View/Presentation");
  EXPECT_EQ(picture(), ordinary);
  EXPECT_NEAR(editor().height(), code.height(), 2);
}

TEST_F(Projector, AStoredSplitterStillSaysHowMuchTheFindingsMayTake) {
  const QString faulty = replaced(kAdd, "if (i < n) ", "");
  QSettings().setValue("zoom", 150);
  open(faulty);
  EXPECT_GT(findings().verticalScrollBar()->maximum(), 0);

  QSplitter stored(Qt::Vertical);
  for (int pane = 0; pane < 2; ++pane) stored.addWidget(new QWidget);
  stored.setSizes({200, 200});
  QSettings().setValue("layout/right", stored.saveState());
  open(faulty);
  EXPECT_EQ(findings().verticalScrollBar()->maximum(), 0);
}

TEST_F(Projector, TheFirstScreenHasANumberInEachCellAndLeadsToTheLessons) {
  start();
  for (int step = 0; step <= 2; ++step) {
    const Canvas& canvas = *named<Board>("Pictures").canvases().front();
    QImage scrap(canvas.size(), QImage::Format_RGB32);
    QPainter painter(&scrap);
    EXPECT_TRUE(paintCellNumbers(painter, *canvas.picture(), canvas.viewport(), Paints(Theme::current()), kAllTurns));
    EXPECT_GT(canvas.viewport().smallerSide(), 2 * line());
    EXPECT_LE(12 * editor().textHeight(0), editor().height()) << "the directives and the whole kernel";
    if (step < 2) press(QKeySequence("Ctrl+="));
  }
  EXPECT_TRUE(holds(labels(), "//@ tell gridlens"));
  click("Start the lessons");
  EXPECT_TRUE(holds(labels(), "Lesson 1 of"));
  EXPECT_NE(button("Next lesson"), nullptr);
}

TEST_F(Projector, TheExamplesMenuHasEveryFileOnceUnderATopic) {
  start();
  QStringList titles;
  for (const QAction* topic : action("Examples").menu()->actions()) {
    if (!topic->menu()) continue;
    EXPECT_FALSE(topic->text().startsWith("Other")) << "a file that we ship has no topic";
    EXPECT_LT(topic->menu()->sizeHint().height(), 720 / 2) << topic->text();
    for (const QAction* entry : topic->menu()->actions())
      if (!entry->isSeparator()) titles << entry->text();
  }
  EXPECT_EQ(titles.removeDuplicates(), 0);
  EXPECT_EQ(titles.size() + 1, std::ssize(examples()));
  choose("Examples/Hardware (lessons 19–22)/Lesson 20");
  EXPECT_TRUE(holds(labels(), "Bank conflicts"));
  choose("Examples/Start here");
  EXPECT_NE(button("Start the lessons"), nullptr);
}

TEST(Topics, TakeInFilesThatTheyDoNotKnow) {
  const std::vector<Example> files{{"99-new.cu"}, {.name = "35-scan.cu", .lesson = 35}, {.name = "z.cu", .lesson = 99}};
  const std::vector<ExampleGroup> groups = groupedByTopic(files);
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0].topic, "Parallel patterns");
  EXPECT_EQ(groups[1].entries, (std::vector{&files.front(), &files.back()}));
}

/// How many pixels of this part of the widget stand out from its background.
int pixelsStandingOut(QWidget& widget, const QRect& part) {
  const QImage image = widget.grab(part).toImage();
  const int background = QApplication::palette().window().color().lightness();
  int count = 0;
  for (int y = 0; y < image.height(); ++y)
    for (int x = 0; x < image.width(); ++x) count += std::abs(image.pixelColor(x, y).lightness() - background) > 70;
  return count;
}

TEST_F(Projector, CheckBoxesStandOutInBothColourSchemes) {
  start();
  QRadioButton radio;
  for (const char* scheme : {"View/Dark", "View/Light"}) {
    SCOPED_TRACE(scheme);
    choose(scheme);
    for (QAbstractButton* box : std::initializer_list<QAbstractButton*>{button("Live"), &radio}) {
      box->setAutoExclusive(false);
      const auto seen = [box](bool isOn) {
        box->setChecked(isOn);
        return pixelsStandingOut(*box, {0, 0, 15, box->height()});
      };
      const int empty = seen(false);
      EXPECT_GT(empty, 30);
      EXPECT_GT(seen(true), empty + 30);
    }
    QMenu& menu = *action("Run").menu();
    menu.adjustSize();
    const QRect entry = menu.actionGeometry(&action("Run/Pin"));
    EXPECT_GT(pixelsStandingOut(menu, {entry.left() + 2, entry.top(), 20, entry.height()}), 30);
  }
}

}  // namespace
}  // namespace gridlens::gui
