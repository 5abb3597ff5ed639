#include <QSlider>

#include "core/queries/judge/judge.hpp"
#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Each block sums its rows of `a` in two phases, through a tile.
const char* const kPhases = R"(//@ in  int a[2][128] = i
//@ out int sums[2][64]
//@ phases<<<2, 64>>>(a, sums)
__global__ void phases(const int* a, int* sums) {
  __shared__ int tile[64];
  int t = threadIdx.x, sum = 0;
  for (int phase = 0; phase < 2; ++phase) {
    tile[t] = a[blockIdx.x * 128 + phase * 64 + t];
    __syncthreads();
    sum += tile[63 - t];
    __syncthreads();
  }
  sums[blockIdx.x * 64 + t] = sum;
})";

const char* const kThreeLaunches = R"(//@ n = 64
//@ int data[n] = i
//@ bump<<<n / 32, 32>>>(data, 100)
//@ bump<<<n / 32, 32>>>(data, 1000)
//@ bump<<<n / 32, 32>>>(data, 10000)
__global__ void bump(int* data, int by) { data[blockIdx.x * 32 + threadIdx.x] += by; })";

class Moments : public ViewsTest {
 protected:
  void goTo(int step) {
    find<QSlider>("scrubber").setValue(step);
    settle();
  }
  std::string numberIn(std::int64_t element, std::size_t nth = 0) {
    return picture(nth).textAt(cellOf(element, nth)).main;
  }
  std::string tipOf(std::int64_t element) { return picture().describe(cellOf(element)); }
};

TEST_F(Moments, ATileHoldsEachPhaseInTurnForwardsAndBack) {
  show(kPhases);
  choose("buffer", "tile (shared)");
  choose("colouring", "value");
  choose("unit", "by barrier");
  const std::vector<std::pair<int, std::string>> values{{0, ""},    {1, "5"},   {2, "5"},  {3, "69"}, {6, "133"},
                                                        {8, "197"}, {7, "133"}, {4, "69"}, {1, "5"},  {0, ""}};
  for (const auto& [step, value] : values) {
    goTo(step);
    EXPECT_EQ(numberIn(5), value) << step;
  }
  EXPECT_EQ(board().legendTexts(), QStringList{"no value yet"});
  EXPECT_EQ(tipOf(5), "tile[5]\nnot touched so far");

  press("forward");
  EXPECT_EQ(board().legendTexts(), (QStringList{"value of tile now", "0 to 63"}));
  EXPECT_EQ(tipOf(5), "tile[5] = 5\nwritten by thread 5 of block 0");
  EXPECT_EQ(mainColour(imageOf(cellOf(0))), Paints(Theme::current()).colour(shades::kFirstOfRamp));
  goTo(3);
  EXPECT_EQ(board().legendTexts(), (QStringList{"value of tile now", "64 to 127"}));
  EXPECT_EQ(tipOf(5), "tile[5] = 69\nwritten 2 times, first by thread 5 of block 0\nread by thread 58 of block 0");
}

TEST_F(Moments, CountsGrowWarpByWarp) {
  show(kPhases);
  choose("buffer", "tile (shared)");
  choose("colouring", "writes");
  choose("unit", "by barrier");
  goTo(3);
  EXPECT_EQ(numberIn(5) + numberIn(40), "22");
  choose("unit", "by warp");
  press("back");
  EXPECT_THAT(numberIn(5) + numberIn(40), testing::AnyOf("21", "12"));
  EXPECT_EQ(board().legendTexts(), (QStringList{"writes of tile so far", "1", "2"}));
  choose("colouring", "reads");
  EXPECT_EQ(numberIn(5) + numberIn(40), "11");
}

TEST_F(Moments, AnInputHasItsValuesFromTheStartAndAnOutputNone) {
  show(kPhases);
  choose("buffer", "all");
  choose("colouring", "value");
  goTo(0);
  EXPECT_EQ(numberIn(200, 0), "200");
  EXPECT_EQ(numberIn(0, 1), "");
  goTo(1);
  EXPECT_EQ(numberIn(0, 1), "190");
  EXPECT_EQ(numberIn(64, 1), "");
}

TEST_F(Moments, EachLaunchStartsFromTheOneBeforeAndHidesTheOneAfter) {
  show(kThreeLaunches);
  choose("colouring", "value");
  EXPECT_EQ(numberIn(3), "103");
  selection.setLaunch(1);
  settle();
  EXPECT_THAT(tipOf(3), testing::StartsWith("data[3] = 1103 (11103 after the last launch)\n"));
  EXPECT_EQ(board().legendTexts().front(), "data after this launch");
  goTo(1);
  EXPECT_EQ(numberIn(3) + ' ' + numberIn(40), "1103 140");

  selection.setLaunch(2);
  settle();
  goTo(1);
  EXPECT_EQ(numberIn(3) + ' ' + numberIn(40), "11103 1140");
}

TEST_F(Moments, AtomicsAddUpAndAVariableStartsFromItsInitialiser) {
  show(R"(//@ count<<<4, 32>>>()
__device__ int total[2] = {7, 9};
__global__ void count() { atomicAdd(&total[0], 1); })");
  choose("colouring", "value");
  for (const int step : {0, 3, 1, 4}) {
    goTo(step);
    EXPECT_EQ(numberIn(0), std::to_string(7 + 32 * step));
    EXPECT_EQ(numberIn(1), "9");
  }
}

TEST_F(Moments, AFaultShowsOnlyOnceItHasHappened) {
  show(R"(//@ int a[4]
//@ clash<<<3, 1>>>(a)
__global__ void clash(int* a) { a[blockIdx.x < 2 ? 0 : 5] = blockIdx.x; })");
  const CellRect bounds = picture().layout.bounds();
  goTo(1);
  EXPECT_EQ(picture().markAt(cellOf(0)), Mark::None);
  goTo(2);
  EXPECT_EQ(picture().alert, "1 in a race");
  EXPECT_EQ(picture().shadeAt(cellOf(5)), shades::kNothing);
  EXPECT_EQ(picture().layout.bounds(), bounds);
  goTo(3);
  EXPECT_EQ(picture().markAt(cellOf(5)), Mark::OutOfBounds);
}

TEST_F(Moments, ALargeArrayOfASlowRunIsTrueToo) {
  const Source source{"test.cu", R"(//@ in  int a[1024] = i
//@ int b[512][1024] = -1
//@ spread<<<512, 1024>>>(a, b)
__global__ void spread(const int* a, int* b) { b[blockIdx.x * 1024 + threadIdx.x] = a[threadIdx.x]; })"};
  show(source, runSource(source, {}), 10);
  choose("colouring", "value");
  goTo(100);
  EXPECT_EQ(numberIn(99 * 1024 + 7) + ' ' + numberIn(100 * 1024 + 7), "7 -1");
  EXPECT_EQ(picture().shadeAt(cellOf(100 * 1024 + 7)), shades::kFirstOfRamp);
  choose("buffer", "a");
  choose("colouring", "block");
  goTo(30);
  EXPECT_EQ(tipOf(7), "a[7] = 7\nread 30 times, first by thread 7 of block 0");
}

TEST_F(Moments, PlotDrawsTheSameMoment) {
  const auto tileAt = [&](const char* step) {
    return svgOf(kPhases, {"--buffer", "tile", "--color-by", "value", "--step-by", "barrier", "--step", step});
  };
  EXPECT_THAT(tileAt("1"), AllOf(HasSubstr(">63<"), Not(HasSubstr(">127<"))));
  EXPECT_THAT(tileAt("3"), HasSubstr(">127<"));
  EXPECT_THAT(tileAt("6"), AllOf(HasSubstr("shared in block 1"), HasSubstr(">191<")));
}

}  // namespace
}  // namespace gridlens::gui
