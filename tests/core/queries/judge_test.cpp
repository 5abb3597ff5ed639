#include "core/queries/judge/judge.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/report/report.hpp"
#include "core/report/text_report.hpp"

namespace gridlens {
namespace {

gridlens::Run fillWith(const std::string& grid, const RunOptions& options = {}) {
  return runSource({"fill.cu", "//@ n = 64\n//@ out int c[n]\n//@ fill<<<" + grid + R"(, 32>>>(c)
//@ expect c = i
__global__ void fill(int* c) { int i = blockIdx.x * 32 + threadIdx.x; c[i] = i; })"},
                   options);
}

TEST(Verdict, ACleanRunSolves) {
  const Verdict verdict = fillWith("2").verdict();
  EXPECT_TRUE(verdict.solves());
  EXPECT_EQ(verdict.cause, std::nullopt);
  EXPECT_EQ(verdict.expectationsHeld, 1U);
}

TEST(Verdict, AWarningDoesNotKeepARunFromSolving) {
  const Verdict verdict = fillWith("ceil(n / 32)").verdict();
  EXPECT_TRUE(verdict.passes());
  EXPECT_TRUE(verdict.solves());
  EXPECT_EQ(verdict.cause, FindingKind::TruncatedGrid);
}

TEST(Verdict, AnErrorIsTheCauseThoughAWarningComesFirst) {
  const Verdict verdict = fillWith("ceil(n / 32) + 1").verdict();
  EXPECT_FALSE(verdict.passes());
  EXPECT_EQ(verdict.cause, FindingKind::OutOfBounds);
  EXPECT_EQ(verdict.expectationsHeld, 0U);
}

TEST(Verdict, APartialRunSolvesNothing) {
  const Verdict verdict = fillWith("2", {.maxBlocks = 1}).verdict();
  EXPECT_TRUE(verdict.passes());
  EXPECT_FALSE(verdict.solves());
}

TEST(FindingKey, ForgetsOnlyWhatItIsAskedTo) {
  const FindingKey read{0, FindingKind::OutOfBounds, "a", AccessKind::Read, 5};
  const FindingKey later{1, FindingKind::OutOfBounds, "a", AccessKind::Read, 5};
  const FindingKey moved{0, FindingKind::OutOfBounds, "a", AccessKind::Read, 6};
  const FindingKey write{0, FindingKind::OutOfBounds, "a", AccessKind::Write, 5};
  EXPECT_EQ(read.inAnyLaunch(), later.inAnyLaunch());
  EXPECT_NE(read.inAnyLaunch(), moved.inAnyLaunch());
  EXPECT_EQ(read.onAnyLine(), moved.onAnyLine());
  EXPECT_NE(read.onAnyLine(), write.onAnyLine());
  const FindingKey oneSide{0, FindingKind::Race, "a", AccessKind::Read, 5};
  const FindingKey otherSide{0, FindingKind::Race, "a", AccessKind::Write, 7};
  EXPECT_EQ(oneSide.onAnyLine(), otherSide.onAnyLine());
}

TEST(Finding, SaysInItsOwnLineThatItRestsOnAGuess) {
  gridlens::Run run = fillWith("3");
  run.findings.at(0).guess = "the size of c";
  const std::string line = run.findings[0].message + " (this rests on a guess: the size of c)";
  EXPECT_THAT(textReport(run, {}), testing::HasSubstr(line + " [out-of-bounds]\n"));
  const auto json = nlohmann::json::parse(jsonReport(run))["findings"][0];
  EXPECT_EQ(json["message"], line);
  EXPECT_EQ(json["guess"], "the size of c");
}

}  // namespace
}  // namespace gridlens
