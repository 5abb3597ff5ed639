#include "core/languages/program/truncated_grid.hpp"

#include <gtest/gtest.h>

namespace gridlens::program {
namespace {

/// `body` starts on line 4, and its last line is the launch.
int warnedLine(const std::string& body) {
  const std::string source =
      "#define N (1 << 10)\n#define HALF 0.5\nint main() { int m = 4, n = 9; float f = 2;\n" + body;
  const auto finding = findTruncatedGrid(source + "\n}", body.find('\n') == std::string::npos ? 4 : 5);
  return finding ? finding->line : 0;
}

TEST(TruncatedGrid, IsFoundInTheLaunchAndThroughVariables) {
  for (const char* body : {"k<<<ceil(n / 256), 256>>>(a);", "k<<<dim3(1, std::ceil(N / m)), 256>>>(a);",
                           "int blocks = ceil(n / 256);\nk<<<blocks, 256>>>(a);",
                           "dim3 block(8, 8), grid(ceil(n / block.x), 1);\nk<<<grid, block>>>(a);",
                           "dim3 grid; grid.x = ceil(n / 8); grid.y = 1;\nk<<<grid, 8>>>(a);"})
    EXPECT_EQ(warnedLine(body), 4) << body;
}

TEST(TruncatedGrid, IsNotFoundWhereTheDivisionIsExactOrElsewhere) {
  for (const char* body : {"k<<<ceil(n / 256.0), 256>>>(a);", "k<<<ceil((float)n / 256), 256>>>(a);",
                           "k<<<ceil(n / f), 2>>>(a);", "k<<<ceil(n / HALF), 2>>>(a);", "k<<<n / 256, 256>>>(a);",
                           "k<<<1, 256>>>(ceil(n / 2));", "int blocks = ceil(n / 8); blocks = 2;\nk<<<blocks, 8>>>(a);",
                           "float x = 1, y = 2;\nk<<<ceil(y / 8), 8>>>(a);"})
    EXPECT_EQ(warnedLine(body), 0) << body;
}

}  // namespace
}  // namespace gridlens::program
