#include <random>

#include "core/queries/judge/judge.hpp"
#include "tests/core/directives/experiments.hpp"

namespace gridlens::testing {
namespace {

/// What `expect` makes of the last buffer.
std::string expectedOf(const std::string& directives) {
  const Array last = filled(directives.c_str()).buffers.back();
  return elementsOf(last, last.expected);
}

TEST(Sum, GivesProductsScansAndHistograms) {
  const std::string x = "//@ int x[5] = {2, 0, 2, 1, 2}\n";
  EXPECT_EQ(expectedOf(x + "//@ int y[5]\n//@ expect y = sum(k, i + 1, x[k])"), "2 2 4 5 7");
  EXPECT_EQ(expectedOf(x + "//@ int y[5]\n//@ expect y = sum(k, i - 1, x[k])"), "0 0 2 2 4");
  EXPECT_EQ(expectedOf(x + "//@ int y[3]\n//@ expect y = sum(k, 5, x[k] == i)"), "1 1 3");
  EXPECT_EQ(expectedOf(x + "//@ int y[5]\n//@ expect y = sum(k, 5 - i, x[i + k])"), "7 5 5 3 2");
  EXPECT_EQ(expectedOf(x + "//@ int y[2]\n//@ expect y = i == 0 ? -1 : sum(k, 6 - i, x[k])"), "-1 7");
  EXPECT_EQ(expectedOf("//@ int a[2][2] = i + 1\n//@ int c[2][2]\n//@ expect c = sum(k, 2, a[row][k] * a[k][col])"),
            "7 10 15 22");
  EXPECT_EQ(expectedOf("//@ float y[1]\n//@ expect y = sum(k, 3, 0.5 * k)"), "1.5");
}

TEST(Sum, NestsAndItsCounterHidesOtherNames) {
  EXPECT_EQ(expectedOf("//@ int y[4]\n//@ expect y = sum(a, i, sum(b, a + 1, b + 10 * a))"), "0 0 21 84");
  EXPECT_EQ(expectedOf("//@ int y[1]\n//@ expect y = sum(a, 3, a * sum(b, 3, b))"), "9");
  EXPECT_EQ(expectedOf("//@ k = 4\n//@ int y[1]\n//@ expect y = sum(k, k, k) + k"), "10");
  EXPECT_EQ(expectedOf("//@ int y[2]\n//@ expect y = sum(i, 4, i) + i"), "6 7");
}

TEST(Sum, EqualsAPlainLoopAcrossChunks) {
  std::mt19937 random(5);
  for (int round = 0; round < 8; ++round) {
    const auto n = static_cast<std::int64_t>(1 + random() % 1500);
    const Experiment experiment =
        filled(Source{.text = "//@ n = 1\n//@ int x[n] = random\n//@ int scan[n] = sum(k, i + 1, x[k])\n"
                              "//@ int tail[n] = sum(k, n - i, x[i + k])",
                      .settings = {"n=" + std::to_string(n)}});
    const auto at = [&](int buffer, std::int64_t element) {
      return experiment.buffers[buffer].contents->as<int>()[element];
    };
    int before = 0;
    for (std::int64_t element = 0; element < n; ++element) {
      ASSERT_EQ(at(2, element), at(1, n - 1) - before);
      ASSERT_EQ(at(1, element), before += at(0, element));
    }
  }
}

TEST(Sum, ScansAMillionElements) {
  const Experiment experiment = filled("//@ int x[1 << 20] = 1\n//@ int y[1 << 20] = sum(k, i + 1, x[k])");
  EXPECT_EQ(experiment.buffers[1].contents->as<int>()[(1 << 20) - 1], 1 << 20);
}

TEST(Sum, IsRefusedWithItsCause) {
  const std::string y = "//@ int y[4]\n//@ expect y = ";
  EXPECT_TRUE(isRefused({"t.cu", y + "sum(y)"}, "sum takes a new name, a count and a term"));
  EXPECT_TRUE(isRefused({"t.cu", y + "sum(k, 5, y[k])"}, "the subscript 4 is outside 'y'"));
  EXPECT_TRUE(isRefused({"t.cu", y + "sum(k, 1e15, k)"}, "too many terms"));
  EXPECT_TRUE(isRefused({"t.cu", y + "sum(a, 1e6, sum(b, 1e6, a))"}, "too many terms"));
  EXPECT_TRUE(isRefused({"t.cu", "//@ n = sum(k, 3, k)"}, "stands only in a buffer's contents or an expectation"));
}

TEST(Seed, ChangesRandomValuesRepeatably) {
  const auto values = [](std::uint64_t seed) {
    return elementsOf(filled(Source{.text = "//@ int x[8] = random", .seed = seed}).buffers[0]);
  };
  EXPECT_EQ(values(7), values(7));
  EXPECT_NE(values(7), values(8));
  EXPECT_NE(values(7), values(0));
}

gridlens::Run copyAndExpect(const std::string& expectation) {
  return runSource({"t.cu", R"(//@ out int a[4]
//@ int b[4] = 9
//@ fill<<<1, 4>>>(a, b)
//@ expect b = )" + expectation +
                                R"(
__global__ void fill(int* a, int* b) { a[threadIdx.x] = threadIdx.x; b[3 - threadIdx.x] = threadIdx.x; })"});
}

TEST(Final, ReadsBuffersAfterTheLastLaunch) {
  for (const char* right : {"3 - final(a)", "final(a[3 - i])", "sum(k, 4, final(a[k]) > i)", "b[i] - 6 - final(a)"})
    EXPECT_TRUE(copyAndExpect(right).verdict().solves()) << right;
  const gridlens::Run wrong = copyAndExpect("final(a)");
  ASSERT_EQ(wrong.findings.size(), 1U);
  EXPECT_TRUE(wrong.findings[0].message.starts_with("b[0] is 3, but 0 was expected")) << wrong.findings[0].message;
}

TEST(Expect, SuggestsRoundingOnlyWhereAllIsClose) {
  const auto hintFor = [](const std::string& value) {
    const std::string directives = "//@ out float a[4]\n//@ fill<<<1, 4>>>(a)\n//@ expect a = 1\n";
    return runSource({"t.cu", directives + "__global__ void fill(float* a) { a[threadIdx.x] = " + value + "; }"})
        .findings.at(0)
        .hint;
  };
  EXPECT_NE(hintFor("1.00005f").find("within 1e-3"), std::string::npos);
  EXPECT_EQ(hintFor("threadIdx.x == 0 ? 1.5f : 1.00005f"), "");
}

TEST(Final, IsRefusedWithItsCause) {
  EXPECT_TRUE(failsWith([] { copyAndExpect("final(b)"); }, "holds 'b' to itself"));
  EXPECT_TRUE(failsWith([] { copyAndExpect("final(c)"); }, "t.cu:4:22: error: there is no buffer named 'c'"));
  EXPECT_TRUE(failsWith([] { copyAndExpect("a[i]"); }, "final(a) is its last value"));
  EXPECT_TRUE(isRefused({"t.cu", "//@ int a[2]\n//@ int b[2] = final(a)"}, "stands only in an expectation"));
}

}  // namespace
}  // namespace gridlens::testing
