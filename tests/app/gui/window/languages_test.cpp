#include <QLineEdit>
#include <QSlider>
#include <QTextBrowser>

#include "core/scenes/highlight.hpp"
#include "tests/app/gui/fixture/window_fixture.hpp"

namespace gridlens::gui {
namespace {

using scenes::Syntax;

class Languages : public WindowTest {
 protected:
  bool awaitField(const QString& name, const QString& text) const {
    return eventually([&] { return named<QLineEdit>(name).isEnabled() && named<QLineEdit>(name).text() == text; });
  }
};

TEST_F(Languages, TheTailOfACudaLinkListIsExplainedAndMendedByTheThreadCount) {
  start();
  choose("Examples/CUDALink: the last");
  EXPECT_TRUE(holds(findingsText(), "Ceiling[12/8] = 2 blocks"));
  ASSERT_TRUE(awaitField("threads", "12"));

  enter("threads", "20");
  EXPECT_TRUE(holds(editor().text(), "20, 20]"));
  EXPECT_EQ(launch().grid.x, 3);
  EXPECT_TRUE(run().findings.empty());

  named<QSlider>("block.x slider").setValue(4);
  settle();
  EXPECT_TRUE(holds(editor().text(), "_Integer}, 4];"));
  EXPECT_EQ(launch().grid.x, 5);
}

TEST_F(Languages, RacingRowsAreExplainedAndMendedByTheBlock) {
  start();
  choose("Examples/CUDALink: why");
  EXPECT_TRUE(holds(findingsText(), "why threadIdx.y looks random"));
  EXPECT_TRUE(isMarked(8, CodeEditor::ErrorSign));
  ASSERT_TRUE(awaitField("block", "{16, 8}"));
  enter("block", "16");
  EXPECT_TRUE(run().findings.empty());

  choose("Examples/Inverting");
  EXPECT_EQ(named<QLineEdit>("block").text(), "16, 8");
}

TEST_F(Languages, AsrIsShownAsFortranAndItsDirectivesAreEdited) {
  start();
  choose("Examples/LFortran");
  const auto isListed = [&] {
    return std::ranges::any_of(m_window->findChildren<CodeEditor*>(), [](const CodeEditor* each) {
      return each->isVisible() && each->text().contains("t(i, j) = real(i * j)");
    });
  };
  ASSERT_TRUE(eventually(isListed));
  clickOn(Target::ofElement("t", 57));
  EXPECT_TRUE(holds(inspectorText(), "t(18, 2) = 36"));

  enter("block", "8, 8");
  EXPECT_TRUE(holds(editor().text(), ";@ times<<<cover(m, n), dim3(8, 8)>>>"));
  EXPECT_EQ(launch().grid.x, 5);

  choose("Examples/Inverting");
  EXPECT_FALSE(isListed());
}

TEST_F(Languages, TheTranslationsFollowTheLaunch) {
  open(kAdd);
  tabs().setTab(ResultTabs::Tab::Translate);
  enter("block", "100");
  const QString shown = named<QTextBrowser>("The launch in every notation").toPlainText();
  EXPECT_TRUE(holds(shown, "add[10, 100](a, b, c, n)"));
  EXPECT_TRUE(holds(shown, "A program cannot have 100 threads"));
}

TEST(Highlight, FollowsTheLanguage) {
  const auto styleAt = [](std::string_view text, std::string_view word) {
    return scenes::highlight(text).at(text.find(word));
  };
  const std::string_view snippet = R"((* a *) CUDAFunctionLoad["__global__ void k() { threadIdx.x; }", "name)";
  EXPECT_EQ(styleAt(snippet, "a *)"), Syntax::Comment);
  EXPECT_EQ(styleAt(snippet, "threadIdx"), Syntax::BuiltIn);
  EXPECT_EQ(styleAt(snippet, "name"), Syntax::String);
  EXPECT_EQ(styleAt("import numba\nn = 7 // 2 # why", "2"), Syntax::Number);
  EXPECT_EQ(styleAt("import numba\nn = 7 // 2 # why", "why"), Syntax::Comment);
  EXPECT_EQ(styleAt(";@ out int a[4]\n(TranslationUnit", "out"), Syntax::DirectiveWord);
}

}  // namespace
}  // namespace gridlens::gui
