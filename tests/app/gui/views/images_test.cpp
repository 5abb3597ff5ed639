#include <QSlider>

#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

class Images : public ViewsTest {
 protected:
  /// Copies `photo` to `copy`, a block for each of their 12 rows.
  static std::string copying(const std::string& type, const std::string& shape, const std::string& values) {
    return "//@ in " + type + " photo[12]" + shape + " = " + values + "\n//@ out " + type + " copy[12]" + shape +
           "\n//@ k<<<12, " +
           (shape == "[16]"      ? "16"
            : shape == "[16][3]" ? "48"
                                 : "64") +
           ">>>(photo, copy)\n__global__ void k(const " + type + "* photo, " + type +
           "* copy) { int i = blockIdx.x * blockDim.x + threadIdx.x; copy[i] = photo[i]; }";
  }
  QString colouring() { return find<QComboBox>("colouring").currentText(); }
};

TEST_F(Images, BytesInRowsAreGreyLevelsUntilAnotherColouringIsChosen) {
  const std::string source = copying("unsigned char", "[16]", "i");
  show(source);
  EXPECT_EQ(colouring(), "image");
  EXPECT_EQ(mainColour(imageOf({4, 6})), qRgb(100, 100, 100));
  EXPECT_EQ(board().legendTexts(), (QStringList{"grey level", "0 to 255"}));
  EXPECT_THAT(svgOf(source, {}), testing::HasSubstr("#646464"));
  EXPECT_THAT(svgOf(source, {"--color-by", "block"}), testing::Not(testing::HasSubstr("grey level")));

  choose("colouring", "block");
  show(source);
  EXPECT_EQ(picture().shadeAt({4, 0}), shades::kFirstCategory);
  tabs.resetView();
  show(kAdd);
  EXPECT_EQ(colouring(), "block");
}

TEST_F(Images, ThreeOrFourChannelsAreOnePixel) {
  for (const auto& source : {copying("unsigned char", "[16][3]", "col == 0 ? 255 : col == 1 ? 51 * (row % 4) : 0"),
                             copying("float", "[16][4]", "col == 0 ? 1 : col == 1 ? 0.2 * (row % 4) : 0")}) {
    show(source);
    EXPECT_EQ(picture().layout.bounds(), (CellRect{0, 0, 16, 12}));
    EXPECT_EQ(mainColour(imageOf({2, 5})), qRgb(255, 102, 0));
    EXPECT_THAT(picture().describe({2, 5}), testing::HasSubstr("copy[5][2][2] = 0"));
    EXPECT_THAT(svgOf(source, {}), testing::HasSubstr("#ff6600"));
    EXPECT_FALSE(shows("slice"));
  }
  selection.select(Target::ofBlock(5));
  settle();
  EXPECT_EQ(canvas().highlight(false).touched->at({15, 5}), Mark::Lit);
  choose("colouring", "thread");
  EXPECT_EQ(picture().layout.bounds(), (CellRect{0, 0, 64, 12}));
}

TEST_F(Images, FloatsInRowsAreAMatrixUnlessTheirNameSaysOtherwise) {
  show(copying("float", "[16]", "col / 20.0"));
  EXPECT_EQ(colouring(), "block");
  choose("buffer", "photo");
  EXPECT_EQ(colouring(), "image");
  EXPECT_EQ(mainColour(imageOf({4, 6})), qRgb(51, 51, 51));
}

TEST_F(Images, PlayFillsAnImageIn) {
  show(copying("unsigned char", "[16]", "i"));
  find<QSlider>("scrubber").setValue(1);
  settle();
  EXPECT_EQ(mainColour(imageOf({10, 0})), qRgb(10, 10, 10)) << "its brightness is that of the end";
  EXPECT_GT(QColor(mainColour(imageOf({10, 1}))).saturation(), 0) << "no value is no grey";
}

}  // namespace
}  // namespace gridlens::gui
