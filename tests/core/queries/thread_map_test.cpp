#include "core/queries/thread_map.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/engine/gpu/backend.hpp"

namespace gridlens {
namespace {

BuiltIns hostFormula(const Tiling& tiling, const Dim3& position) {
  BuiltIns expected{};
  for (int axis = 0; axis < 3; ++axis) {
    expected.at(axis) = position[axis] % tiling.block[axis];
    expected.at(3 + axis) = position[axis] / tiling.block[axis];
    expected.at(6 + axis) = tiling.block[axis];
    expected.at(9 + axis) = tiling.grid[axis];
  }
  return expected;
}

void expectHostFormula(const ThreadMap& map) {
  ASSERT_TRUE(map.cells.size() == map.window.size.volume());
  for (std::size_t cell = 0; cell < map.cells.size(); ++cell) {
    Dim3 position = map.window.size.indexOf(cell);
    for (int axis = 0; axis < 3; ++axis) position[axis] += map.window.origin[axis];
    ASSERT_EQ(map.cells[cell], hostFormula(map.tiling, position))
        << "block " << sizeText(map.tiling.block) << ", grid " << sizeText(map.tiling.grid) << ", cell " << cell;
  }
}

TEST(ThreadMap, AgreesWithAHostFormulaAtAnySize) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    Tiling tiling;
    Box window;
    for (int axis = 0; axis <= round % 3; ++axis) {
      const auto room = static_cast<std::uint64_t>(1024 / tiling.block.volume());
      tiling.block[axis] = 1 + (random() % std::min(room, defaultDevice().maxBlock[axis]) >> random() % 8);
      tiling.grid[axis] = 1 + (random() % defaultDevice().maxGrid[axis] >> random() % 24);
      window.origin[axis] = random() % tiling.reach()[axis];
      window.size[axis] = 1 + random() % (axis == 0 ? 70 : 5);
    }
    const ThreadMap map = mapThreads(tiling, window, {.backend = Backend::Cpu});
    ASSERT_FALSE(map.cells.empty());
    expectHostFormula(map);
  }
}

TEST(ThreadMap, ClipsTheWindowAtTheLastCornerOfTheLargestLaunch) {
  const Tiling tiling{.block = {256, 2, 2}, .grid = defaultDevice().maxGrid};
  const Dim3 end = tiling.reach();
  const ThreadMap map = mapThreads(tiling, {{end.x - 300, end.y - 3, end.z - 1}, {1000, 1000, 1000}});
  EXPECT_EQ(map.window.size, (Dim3{300, 3, 1}));
  expectHostFormula(map);
  EXPECT_TRUE(mapThreads(tiling, {end, {4, 4, 4}}).cells.empty());
}

TEST(ThreadMap, UsesTheGpuOnlyWhereThereIsOne) {
  const Tiling tiling{{11, 13}, {3, 5, 7}, {4, 3, 1}};
  const ThreadMap map = mapThreads(tiling, {kOrigin, tiling.reach()});
  EXPECT_EQ(map.backend, gpu::whyUnavailable() ? Backend::Cpu : Backend::Gpu);
  EXPECT_EQ(map.cells.size(), 1260);
  expectHostFormula(map);
}

TEST(ThreadMap, RefusesAnIllegalLaunchAndAWindowTooLargeToHold) {
  EXPECT_THROW(mapThreads({.block = {1025}}, {}), Error);
  EXPECT_THROW(mapThreads({.block = {0}}, {}), Error);
  const Tiling largest{.block = {1024}, .grid = defaultDevice().maxGrid};
  EXPECT_THROW(mapThreads(largest, {kOrigin, largest.reach()}), Error);
}

}  // namespace
}  // namespace gridlens
