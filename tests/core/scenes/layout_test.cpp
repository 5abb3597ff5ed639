#include <gtest/gtest.h>

#include <random>

#include "core/scenes/cell_mask.hpp"

namespace gridlens::scenes {
namespace {

TEST(CellLayout, EveryElementAndStrayHasACellOfItsOwn) {
  std::mt19937 random(1);
  const auto upTo = [&](int most) { return static_cast<std::int64_t>(random() % most) + 1; };
  for (int round = 0; round < 300; ++round) {
    Dim3 size;
    for (int axis = 0; axis <= round % 3; ++axis) size[axis] = upTo(12);
    const auto count = static_cast<std::int64_t>(size.volume());
    std::vector<std::int64_t> elements{-upTo(100'000) - 1, -1, count, count + upTo(100'000)};
    CellLayout layout(size, upTo(9));
    layout.makeRoomFor(elements);
    for (std::int64_t element = 0; element < count; ++element) elements.push_back(element);
    for (const std::int64_t element : elements) {
      const Cell cell = layout.cellOfElement(element).value();
      ASSERT_TRUE(layout.bounds().contains(cell)) << sizeText(size) << ": " << element;
      ASSERT_EQ(layout.elementAt(cell), element) << sizeText(size);
    }
  }
}

TEST(CellLayout, AShortLineKeepsBlocksRectangularAndALongOneKeepsItsShape) {
  for (const std::int64_t block : {5, 8, 10, 12, 32, 100}) {
    const std::int64_t row = CellLayout::suitableWrap(100, block);
    EXPECT_TRUE(row % block == 0 || block % row == 0) << block;
    EXPECT_EQ(CellLayout::suitableWrap(1000, block), 64);
  }
}

TEST(CellMask, TheGravestMarkShowsAtEveryLevel) {
  CellMask mask({0, -3, 5000, 3000});
  mask.set({4321, 1234}, Mark::Race);
  mask.set({4320, 1234}, Mark::Unwritten);
  for (int level = 1; level < mask.levels(); ++level) {
    EXPECT_EQ(mask.at(level, 4321 >> level, 1237 >> level), Mark::Race);
    EXPECT_EQ(mask.markedNear({4320, 1234}, level), (Cell{4321, 1234}));
  }
  EXPECT_EQ(mask.at({4320, 1234}), Mark::Unwritten);
  EXPECT_EQ(mask.at({0, 0}), Mark::None);
}

}  // namespace
}  // namespace gridlens::scenes
