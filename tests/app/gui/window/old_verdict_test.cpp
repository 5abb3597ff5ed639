#include <QAbstractButton>

#include "app/gui/document/runner.hpp"
#include "app/gui/panels/lesson_banner.hpp"
#include "app/gui/panels/report_tabs.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

class OldVerdict : public WindowTest {
 protected:
  /// Opens a solved exercise, where no step limit ends a run.
  void SetUp() override {
    WindowTest::SetUp();
    const QString text = "// Adding\n" + kAdd + "//@ expect c = 3 * i\n";
    start({{.file = write("test.cu", text.toUtf8()).toStdString()}, {.maxSteps = std::uint64_t{1} << 60}});
  }

  void spin() const {
    typeOver("if (i < n)", "while (*(volatile const float*)a == 0) {} if (i < n)");
    ASSERT_TRUE(eventually([&] { return labels().contains("Running…"); }));
  }

  Tone bannerTone() const { return named<LessonBanner>("Lesson").tone(); }
};

TEST_F(OldVerdict, IsMarkedEverywhereUntilTheNewRunEnds) {
  ASSERT_EQ(bannerTone(), Tone::Success);
  click("Pin");
  const QSize picture = tabs().size();
  spin();
  EXPECT_NE(bannerTone(), Tone::Success);
  EXPECT_TRUE(holds(labels(), "Old result: Result as expected"));
  EXPECT_TRUE(holds(labels(), "Old result: 1024 threads ran"));
  EXPECT_TRUE(holds(labels(), "Old: add<<<4, 256>>>"));
  EXPECT_TRUE(holds(labels(&tabs()), "Old picture: a new run is going"));
  EXPECT_TRUE(holds(labels(workspace().report()), "Old result"));
  EXPECT_TRUE(holds(findingsText(), "Old result. No findings"));
  EXPECT_FALSE(holds(labels(m_window->findChild<ResultTabs*>("pinned")), "Old"));
  EXPECT_EQ(tabs().size(), picture);

  typeOver("== 0", "== -1");
  settle();
  EXPECT_EQ(bannerTone(), Tone::Success);
  EXPECT_FALSE(holds(labels() + findingsText(), "Old"));
}

TEST_F(OldVerdict, IsNotMarkedTheMomentARunStarts) {
  workspace().run();
  ASSERT_TRUE(workspace().runner().isRunning());
  EXPECT_EQ(bannerTone(), Tone::Success);
  EXPECT_FALSE(holds(labels() + findingsText(), "Old"));
}

TEST_F(OldVerdict, StaysOldAfterAStopButACompilersErrorIsNew) {
  spin();
  click("Stop");
  EXPECT_TRUE(holds(findingsText(), "Old result"));
  EXPECT_TRUE(holds(labels(&tabs()), "Out of date"));
  EXPECT_FALSE(holds(labels(), "is going"));

  typeOver("b[i];", "oops[i];");
  settle();
  EXPECT_TRUE(holds(findingsText(), "oops"));
  EXPECT_FALSE(holds(labels() + findingsText(), "Old"));
}

TEST_F(OldVerdict, ALongRunCanBeStoppedInAPresentation) {
  press(QKeySequence("F12"));
  EXPECT_FALSE(holds(labels(), "threads ran"));
  spin();
  click("Stop");
  EXPECT_FALSE(workspace().runner().isRunning());
}

}  // namespace
}  // namespace gridlens::gui
