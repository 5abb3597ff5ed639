#include <gmock/gmock.h>

#include "core/directives/rewrite.hpp"
#include "tests/core/directives/experiments.hpp"

namespace gridlens::testing {
namespace {

const std::string kImport = "import triton\n";

Source triton(const std::string& text) { return {"t.py", text + '\n' + kImport}; }

TEST(PythonDirectives, ArithmeticIsPythons) {
  const Experiment experiment = filled(triton("TILE = 1_024  # top level\ndef f():\n    TILE = 2"));
  EXPECT_EQ(experiment.valueOf("7 / 2"), Value(3.5));
  EXPECT_EQ(experiment.valueOf("-7 // 2"), Value(std::int64_t{-4}));
  EXPECT_EQ(experiment.valueOf("-2 ** 4"), Value(std::int64_t{-16}));
  EXPECT_EQ(experiment.valueOf("triton.next_power_of_2(TILE + 1)"), Value(std::int64_t{2048}));
}

TEST(PythonDirectives, SeeEveryFormOfTopLevelAssignment) {
  const Experiment experiment = filled(triton("A = B = 2\nC, D = 3, (A +  # two\n  2)\nE: int = 5\ns = '''\nE = 0'''"));
  EXPECT_EQ(experiment.valueOf("A * B * C * D * E"), Value(std::int64_t{240}));
}

TEST(PythonDirectives, GridsAreTuplesOrLambdas) {
  const auto gridOf = [](const std::string& text) { return filled(triton(text)).launches.at(0).grid; };
  EXPECT_EQ(gridOf("#@ k[(4,)]()"), Dim3{4});
  EXPECT_EQ(gridOf("#@ k[4, 2]()"), (Dim3{4, 2}));
  EXPECT_EQ(gridOf("#@ k[lambda meta: (triton.cdiv(1000, meta['B']),)](B=256)"), Dim3{4});
  EXPECT_EQ(gridOf("#@ g = lambda m: (10 // m[\"B\"], 3)\n#@ k[g](B=2)"), (Dim3{5, 3}));
  EXPECT_EQ(filled(triton("#@ k[(1,)](num_warps=8)")).launches.at(0).block, Dim3{256});
}

TEST(PythonDirectives, RefusesWhatTritonWould) {
  EXPECT_TRUE(isRefused(triton("#@ k[4]()"), "write (4,)"));
  EXPECT_TRUE(isRefused(triton("#@ k[(4,)](num_warps=3)"), "power of two"));
  EXPECT_TRUE(isRefused(triton("#@ k[(4,)](B=1, 2)"), "cannot follow"));
  EXPECT_TRUE(isRefused(triton("#@ k<<<1, 2>>>()"), "k[grid](arguments)"));
}

TEST(PythonDirectives, LeavesCommentedDecoratorsAlone) {
  EXPECT_TRUE(parseDirectives("#@title Sum\n#@triton.autotune(x)\n" + kImport).empty());
}

TEST(PythonDirectives, AreRewrittenAsPython) {
  const std::string text = "#@ k[(4,)](a, B=8)\n" + kImport;
  EXPECT_EQ(applyEdits(text, setGrid(text, 0, "7")), "#@ k[(7,)](a, B=8)\n" + kImport);
  EXPECT_EQ(applyEdits(text, setGrid(text, 0, "7, 2")), "#@ k[(7, 2,)](a, B=8)\n" + kImport);
  EXPECT_EQ(applyEdits(text, setBlock(text, 0, "2")), "#@ k[(4,)](a, B=8, num_warps=2)\n" + kImport);
  EXPECT_EQ(applyEdits(text, setArgument(text, 0, 1, "n // 2")), "#@ k[(4,)](a, B=n // 2)\n" + kImport);
}

}  // namespace
}  // namespace gridlens::testing
