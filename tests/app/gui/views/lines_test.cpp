#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

const char* const kLines = R"(//@ in  int a[128] = i
//@ out int b[128]
//@ first<<<2, 64>>>(a, b)
//@ second<<<1, 4>>>(b)
__device__ int twice(const int* from, int i) {
  return 2 * from[i];
}
__global__ void first(const int* a, int* b) {
  __shared__ int spare[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  int x = a[i];
  if (i >= 100) {
    x += 3;
    spare[t] = x;
  }
  if (t < 8)
    x += twice(a, i);
  x += a[i];
  b[i] = x;
}
__global__ void second(int* b) {
  b[threadIdx.x] = 0;
})";

class Lines : public ViewsTest {
 protected:
  void select(int line) {
    selection.select(Target::ofLine(line));
    settle();
  }
  bool isCellLit(Cell cell, std::size_t nth) {
    const auto& touched = canvas(nth).highlight(false).touched;
    return touched && touched->at(cell) == Mark::Lit;
  }
};

TEST_F(Lines, TheViewTurnsToTheArrayOfTheLineOnlyOnce) {
  show(kLines);
  ASSERT_EQ(picture().title, "b");
  select(11);
  EXPECT_EQ(picture().title, "a");
  EXPECT_TRUE(isLit(0) && isLit(127));
  EXPECT_EQ(board().caption(), "Line 11 is run by 128 threads, and touches a.");
  choose("buffer", "b");
  EXPECT_EQ(picture().title, "b");
  selection.select({});
  settle();
  EXPECT_EQ(board().caption(), "");
}

TEST_F(Lines, LightsWhatTheOptimiserMergedOrInlined) {
  show(kLines);
  select(18);
  EXPECT_TRUE(isLit(50)) << "the load is that of line 11 again";
  for (const int line : {6, 17}) {
    select(line);
    EXPECT_EQ(picture().title, "a");
    EXPECT_TRUE(isLit(7) && isLit(64) && !isLit(8)) << line;
  }
}

TEST_F(Lines, TurnsToABlockThatUsedTheSharedArray) {
  show(R"(//@ out int a[2]
//@ k<<<2, 8>>>(a)
__global__ void k(int* a) {
  __shared__ int tile[8];
  tile[threadIdx.x] = 0;
  if (blockIdx.x == 1 && threadIdx.x > 5)
    tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) a[blockIdx.x] = tile[7];
})");
  select(7);
  EXPECT_THAT(picture().subtitle, testing::HasSubstr("shared in block 1"));
  EXPECT_TRUE(isLit(6) && !isLit(5));
}

TEST_F(Lines, LightsTheThreadsOfALineWithNoAccess) {
  open(ResultTabs::Tab::Threads);
  show(kLines);
  select(13);
  EXPECT_EQ(board().caption(), "Line 13 is run by 28 threads, and touches no array.");
  EXPECT_TRUE(isCellLit({1, 0}, 0) && !isCellLit({0, 0}, 0));
  EXPECT_EQ(picture(1).title, "block 1");
  EXPECT_TRUE(isCellLit({4, 1}, 1) && !isCellLit({3, 1}, 1));
  for (const auto& [line, threads] : {std::pair(6, 16), {10, 128}, {12, 128}, {14, 28}, {17, 16}, {19, 128}}) {
    select(line);
    EXPECT_TRUE(board().caption().contains(QString("by %1 threads").arg(threads))) << board().caption().toStdString();
  }
  select(1);
  EXPECT_EQ(board().caption(), "No thread of this launch runs line 1.");
}

TEST_F(Lines, ThoseThatAGuardOnTheLineTurnsAwayAreHalfLit) {
  open(ResultTabs::Tab::Threads);
  show(kImage);
  select(7);
  EXPECT_EQ(board().caption(), "Line 7 is run by 3840 threads, of which 3080 touch image, negative.");
  ASSERT_EQ(picture(1).title, "block (4, 0)");
  EXPECT_TRUE(isCellLit({5, 0}, 1));
  EXPECT_EQ(canvas(1).highlight(false).touched->at({6, 0}), Mark::Idle);
}

TEST_F(Lines, ALineOfAnotherKernelTurnsToItsLaunch) {
  show(kLines);
  select(22);
  EXPECT_EQ(selection.launch(), 1U);
  EXPECT_TRUE(isLit(3) && !isLit(4));
  select(11);
  EXPECT_EQ(selection.launch(), 0U);
  EXPECT_EQ(picture().title, "a");
}

}  // namespace
}  // namespace gridlens::gui
