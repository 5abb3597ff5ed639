#include "app/gui/views/hardware/divergence_chart.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

class DivergentWarps : public WindowTest {
 protected:
  void show(const QString& text) {
    open(text);
    choose("View/Hardware");
    click("Divergence");
  }
  void showShipped(const QString& name) { show(bytesOf(GRIDLENS_SOURCE_DIR "/kernels/" + name)); }

  /// One for each side of a comparison.
  std::vector<DivergenceChart*> charts() const {
    std::vector<DivergenceChart*> found;
    for (QWidget* widget : m_window->findChildren<QWidget*>("Divergence"))
      if (auto* chart = dynamic_cast<DivergenceChart*>(widget); chart && chart->isVisible()) found.push_back(chart);
    return found;
  }
  DivergenceChart& chart() const { return *charts().at(0); }
};

TEST_F(DivergentWarps, TheLessonsGoalAndTheChartAgreeAndABranchLeadsToItsLine) {
  showShipped("lessons/31-divergence.cu");
  EXPECT_EQ(chart().heading().join(' '), "2 of the 2 warps diverge (100%).");
  EXPECT_TRUE(holds(findingsText(), "2 of the 2 warps diverge"));
  QTest::mouseClick(&chart(), Qt::LeftButton, {}, chart().placeOf(0).center().toPoint());
  EXPECT_EQ(workspace().selection().selected(), Target::ofLine(20));

  typeOver("i = t;", "i = t % 32 * 2 + t / 32;");
  settle();
  EXPECT_EQ(chart().heading().join(' '), "None of the 2 warps diverges.");
  EXPECT_TRUE(holds(labels(), "Result as expected"));
}

TEST_F(DivergentWarps, TwoReductionsStandSideBySide) {
  showShipped("examples/10-two-reductions.cu");
  click("Pin");
  typeOver("//@ sequential = 0", "//@ sequential = 1");
  settle();
  std::multiset<std::uint64_t> splits;
  for (const DivergenceChart* each : charts()) splits.insert(each->divergence().worst()->splits);
  EXPECT_EQ(splits, (std::multiset<std::uint64_t>{5, 11}));
}

TEST_F(DivergentWarps, WhatCannotBeCountedSaysWhy) {
  show(replaced(kAdd, "256", "2000"));
  EXPECT_EQ(chart().message(), "This launch did not run.");
  show(replaced(kAdd, "if (i < n)", "assert(i < n);"));
  EXPECT_TRUE(holds(chart().message(), "did not run to its end"));
}

}  // namespace
}  // namespace gridlens::gui
