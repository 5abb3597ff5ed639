#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "core/queries/judge/judge.hpp"
#include "core/queries/trace/trace_block.hpp"
#include "core/scenes/steps/phases.hpp"
#include "core/scenes/steps/values.hpp"

namespace gridlens {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Trace traceOfText(const std::string& text, const TraceQuery& query = {}, const RunOptions& options = {}) {
  const Source source{"test.cu", text};
  return traceBlock(source, runSource(source, options), query);
}

/// Four threads run the body, which starts on line 6, after one line of `outside`.
Trace traceOfBody(const std::string& body, const std::string& outside = {}) {
  return traceOfText("//@ int a[8] = 10 * i\n//@ out int b[4]\n//@ k<<<1, 4>>>(a, b, 3)\n" + outside +
                     "\n__global__ void k(int* __restrict__ a, int* const b, int n) { int t = threadIdx.x;\n" + body +
                     "\n}");
}

/// "7: 0-3" for each step after the kernel's first line.
std::vector<std::string> courseOf(const Trace& trace) {
  std::vector<std::string> course;
  for (const Trace::Step& step : trace.steps)
    if (&step != trace.steps.data())
      course.push_back(std::to_string(step.line) + ": " + scenes::numbersText(step.lanes, step.warp * kWarpSize));
  return course;
}

/// The field in the active lanes after each step of a line; "-" where it is not in scope.
std::vector<std::string> valuesAfter(const Trace& trace, int line, const std::string& name) {
  std::vector<std::string> all;
  for (std::size_t number = 0; number < trace.steps.size(); ++number) {
    const Trace::Step& step = trace.steps[number];
    if (step.line != line) continue;
    std::string& text = all.emplace_back("-");
    const Trace::Scope& scope = trace.scopes[step.scope];
    for (const std::uint32_t field : scope.fields) {
      if (trace.fields[field].name != name) continue;
      const Trace::Holding& held = *trace.holdingAt(number + 1, step.warp, scope.depth, field);
      text.clear();
      for (const unsigned lane : EachLane{step.lanes})
        text += (text.empty() ? "" : " ") +
                ((held.set & laneBit(lane)) != 0
                     ? scenes::exactText(scenes::fieldValue(trace, trace.fields[field], held.bits[lane]))
                     : "?");
    }
  }
  return all;
}

/// "s[1] <- s[0] s[1]" for each cell that a row of the diagram writes.
std::vector<std::vector<std::string>> diagramOf(const Trace& trace) {
  const scenes::Phases phases = scenes::phasesOf(trace);
  const auto nameOf = [&](const scenes::Phases::Cell& cell) {
    return trace.memories[cell.memory].array.subscript(cell.element);
  };
  std::vector<std::vector<std::string>> rows;
  for (const scenes::Phases::Row& row : phases.rows) {
    if (row.isOfInputs) continue;
    rows.emplace_back();
    for (const scenes::Phases::Cell& cell : row.cells) {
      if (!cell.isWrittenHere) continue;
      std::string& text = rows.back().emplace_back(nameOf(cell) + " <-");
      for (const auto& source : cell.sources) text += " " + nameOf(phases.rows[source.row].cells[source.cell]);
    }
  }
  return rows;
}

TEST(Trace, LanesPartAtBranchesAndMeetAfterThem) {
  const Trace trace = traceOfBody(R"(int v = 0;
    if (t == 0) {
      v = 1;
    } else if (t > 2 && n > 2) {
      v = 2;
    }
    b[t] = v;)");
  EXPECT_THAT(courseOf(trace), ElementsAre("6: 0-3", "7: 0-3", "8: 0", "9: 1-3", "10: 3", "12: 0-3"));
  EXPECT_THAT(valuesAfter(trace, 12, "v"), ElementsAre("1 0 0 2"));
}

TEST(Trace, ALineWithABranchIsOneStep) {
  const Trace trace = traceOfBody("if (t < 2) a[t] = t > 0 ? 7 : 8;\nb[t] = 0;");
  EXPECT_THAT(courseOf(trace), ElementsAre("6: 0-3", "7: 0-3"));
  EXPECT_EQ(trace.steps[1].working(), 0b11U);
}

TEST(Trace, EachTurnOfALoopOnOneLineIsAStep) {
  const Trace trace =
      traceOfBody("int sum = 0;\n#pragma unroll\nfor (int j = 0; j < t; ++j) sum += a[j + 1];\nb[t] = sum;");
  EXPECT_THAT(valuesAfter(trace, 8, "sum"), ElementsAre("0 10 10 10", "10 30 30", "30 60", "60"));
  EXPECT_THAT(valuesAfter(trace, 8, "j"), ElementsAre("0 0 0 0", "1 1 1", "2 2", "3"));
  EXPECT_THAT(valuesAfter(trace, 9, "j"), ElementsAre("-"));
}

TEST(Trace, LanesLeaveALoopInTheirOwnTurn) {
  const Trace trace = traceOfBody(R"(for (int i = 0; i < 4; ++i) {
      if (t == 0) break;
      if (i + 1 == t) {
        b[t] = i;
        break;
      }
    }
    a[t] = 0;)");
  EXPECT_THAT(valuesAfter(trace, 7, "t"), ElementsAre("0 1 2 3", "2 3", "3"));
  EXPECT_THAT(valuesAfter(trace, 9, "t"), ElementsAre("1", "2", "3"));
  EXPECT_EQ(courseOf(trace).back(), "13: 0-3");
}

TEST(Trace, EachAtomicLeavesItsOwnValueAndAFailedSwapNone) {
  const Trace trace = traceOfBody("atomicAdd(a, t + 1);\natomicCAS(a + 1, 10, t);");
  std::vector<std::string> left;
  for (const std::int64_t element : {0, 1})
    for (const Trace::Memory& memory = trace.memories[0]; const std::uint32_t write : memory.histories.at(element))
      left.push_back(scenes::exactText(scenes::elementValue(memory.array, trace.bytesAfter(write, memory, element))));
  EXPECT_THAT(left, ElementsAre("1", "3", "6", "10", "0"));
}

TEST(Trace, ShowsMembersCapturesAndVectors) {
  const Trace trace =
      traceOfBody(R"(Counter counter; counter.count = t; counter.bump();
    const int kStep = 2; struct Own { int n; __device__ int get() { return n; } } own{1}; own.get();
    auto next = [=] {
      return t + kStep; };
    __shared__ float2 pairs[4];
    pairs[t] = make_float2(next(), 0.5f);)",
                  "struct Base { int count; }; struct Counter : Base { __device__ void bump() { ++count; } };");
  EXPECT_THAT(valuesAfter(trace, 4, "this.count"), ElementsAre("1 2 3 4"));
  EXPECT_THAT(valuesAfter(trace, 9, "t"), ElementsAre("0 1 2 3"));
  const Trace::Memory& pairs = trace.memories.back();
  EXPECT_EQ(
      scenes::exactText(scenes::elementValue(pairs.array, trace.bytesAfter(pairs.histories.at(1).back(), pairs, 1))),
      "(3, 0.5)");
}

TEST(Trace, FollowsEveryKindOfStatement) {
  const Trace trace = traceOfBody(R"(int v = t;
    while (v < 2)
      ++v;
    do {
      if (t == 3) break;
    } while (false);
    switch (t) {
      case 0:
      case 1: v = 5; break;
      default: v = 6;
    }
    int list[2] = {1, 2};
    for (int each : list)
      v += each;
    if (int left = n - t)
      v += left;
    TWICE(v);
    b[t] = v;)",
                                  "#define TWICE(x) do { x *= 2; } while (0)");
  EXPECT_THAT(trace.whyNoVariables, IsEmpty());
  EXPECT_THAT(valuesAfter(trace, 8, "v"), ElementsAre("1 2", "2"));
  EXPECT_THAT(valuesAfter(trace, 14, "v"), ElementsAre("5 5"));
  EXPECT_THAT(valuesAfter(trace, 19, "each"), ElementsAre("1 1 1 1", "2 2 2 2"));
  EXPECT_THAT(valuesAfter(trace, 21, "left"), ElementsAre("3 2 1"));
  EXPECT_THAT(valuesAfter(trace, 22, "v"), ElementsAre("22 20 20 18"));
}

TEST(Trace, ShowsVariablesOfEveryKindByTheirNames) {
  const Trace trace =
      traceOfBody(R"(const bool isLow = t < 2; constexpr short kTwo = -2; float unset; double half = t / 2.0;
    int pair[2]; pair[t % 2] = 9; Point p{t, 0.5f}; int* at = a + t; int& cell = a[n]; unsigned wrapped = t - 1;
    { int t = 77; b[threadIdx.x] = t; }
    b[t] += kTwo;)",
                  "struct Point { int x; float y; };");
  EXPECT_THAT(valuesAfter(trace, 6, "isLow"), ElementsAre("true true false false"));
  EXPECT_THAT(valuesAfter(trace, 6, "kTwo"), ElementsAre("-2 -2 -2 -2"));
  EXPECT_THAT(valuesAfter(trace, 6, "unset"), ElementsAre("? ? ? ?"));
  EXPECT_THAT(valuesAfter(trace, 6, "half"), ElementsAre("0 0.5 1 1.5"));
  EXPECT_THAT(valuesAfter(trace, 7, "pair[1]"), ElementsAre("? 9 ? 9"));
  EXPECT_THAT(valuesAfter(trace, 7, "p.x"), ElementsAre("0 1 2 3"));
  EXPECT_THAT(valuesAfter(trace, 7, "at"), ElementsAre("&a[0] &a[1] &a[2] &a[3]"));
  EXPECT_THAT(valuesAfter(trace, 7, "cell"), ElementsAre("&a[3] &a[3] &a[3] &a[3]"));
  EXPECT_THAT(valuesAfter(trace, 7, "wrapped"), ElementsAre("4294967295 0 1 2"));
  EXPECT_THAT(valuesAfter(trace, 8, "t"), ElementsAre("77 77 77 77"));
  EXPECT_THAT(valuesAfter(trace, 9, "t"), ElementsAre("0 1 2 3"));
  EXPECT_THAT(valuesAfter(trace, 9, "n"), ElementsAre("3 3 3 3"));
}

TEST(Trace, ALineThatCallsComesOnceAfterItsCallee) {
  const Trace trace =
      traceOfBody("int v = t;\nint w = bump(v) + 1;\nb[t] = v + w;",
                  "template <class T> __device__ __forceinline__ T bump(T& x) { x += 10; return 2 * x; }");
  EXPECT_THAT(courseOf(trace), ElementsAre("6: 0-3", "4: 0-3", "7: 0-3", "8: 0-3"));
  EXPECT_EQ(trace.steps[2].callLine, 7);
  EXPECT_THAT(valuesAfter(trace, 7, "v"), ElementsAre("10 11 12 13"));
  EXPECT_THAT(valuesAfter(trace, 7, "w"), ElementsAre("21 23 25 27"));
}

TEST(Trace, EachCallOfARecursionHasItsOwnVariables) {
  const Trace trace =
      traceOfBody("if (t == 2) b[t] = fact(t);",
                  "__device__ int fact(int m) {\nif (m < 2) return 1;\nint rest = fact(m - 1);\nreturn m * rest; }");
  EXPECT_THAT(valuesAfter(trace, 5, "m"), ElementsAre("2", "1"));
  EXPECT_THAT(valuesAfter(trace, 6, "m"), ElementsAre("2"));
  EXPECT_THAT(valuesAfter(trace, 6, "rest"), ElementsAre("1"));
}

TEST(Trace, OnlyTheLastWarpToArrivePassesABarrier) {
  const std::string text = R"(//@ out int b[64]
//@ k<<<1, 64>>>(b)
__global__ void k(int* b) {
  __shared__ int s[64];
  s[threadIdx.x] = 1;
  __syncthreads();
  b[threadIdx.x] = s[63 - threadIdx.x];
})";
  for (const RunOptions& options : {RunOptions{}, RunOptions{.schedule = 3}}) {
    const Trace trace = traceOfText(text, {}, options);
    ASSERT_EQ(trace.steps.size(), 6U);
    for (std::size_t step = 0; step < 6; ++step) {
      EXPECT_EQ(trace.steps[step].passesBarrier, step == 3);
      EXPECT_EQ(trace.steps[step].lanes, kAllLanes);
    }
  }
}

TEST(Trace, StartsFromWhatEarlierLaunchesAndBlocksLeft) {
  const Trace trace = traceOfText(R"(//@ out int a[4]
//@ start<<<1, 1>>>(a)
//@ carry<<<3, 1>>>(a)
__global__ void start(int* a) { a[0] = 5; }
__global__ void carry(int* a) {
  int before = a[blockIdx.x];
  a[blockIdx.x + 1] = before + 1;
})",
                                  {.launch = 1, .block = 2});
  EXPECT_THAT(valuesAfter(trace, 6, "before"), ElementsAre("7"));
  EXPECT_NE(trace.bytesAfter(Trace::kNone, trace.memories[0], 2), nullptr);
  EXPECT_EQ(trace.bytesAfter(Trace::kNone, trace.memories[0], 3), nullptr);
}

TEST(Trace, ABlockThatWaitsSeesTheWritesOfOthers) {
  const Trace trace = traceOfText(R"(//@ int a[2] = 0
//@ k<<<2, 1>>>(a)
#include <cooperative_groups.h>
__global__ void k(int* a) {
  a[blockIdx.x] = blockIdx.x + 4;
  cooperative_groups::this_grid().sync();
  int other = a[1 - blockIdx.x];
})");
  EXPECT_THAT(valuesAfter(trace, 7, "other"), ElementsAre("5"));
  EXPECT_EQ(trace.memories[0].histories.at(1).size(), 1U);
}

TEST(Trace, AnEndlessLoopKeepsItsFirstSteps) {
  const Trace trace =
      traceOfText("//@ int a[1] = 1\n//@ k<<<1, 1>>>(a)\n__global__ void k(volatile int* a) { while (*a) {} }",
                  {.mostSteps = 50}, {.maxSteps = 10'000});
  EXPECT_EQ(trace.steps.size(), 50U);
  EXPECT_THAT(trace.whyUnfinished, HasSubstr("first 50 steps"));
}

TEST(Trace, MarksTheStepsOfFindings) {
  const Trace trace = traceOfBody("b[t] = 0;\nfor (int j = 3; j < 6; ++j)\n  b[t] += a[t + j];");
  std::vector<std::string> found;
  for (const Trace::Step& step : trace.steps)
    if (step.finding) found.push_back(std::to_string(step.line) + " " + toString(trace.findings[*step.finding].kind));
  EXPECT_THAT(found, ElementsAre("8 out-of-bounds"));
}

TEST(Trace, ItsPtxHasNothingThatWasPlanted) {
  const Trace trace = traceOfBody("b[t] = a[t] * n;");
  std::vector<std::string> ofLine;
  for (const Trace::Instruction& each : trace.steps.back().instructions)
    ofLine.push_back(trace.ptx.rows[each.row].text);
  EXPECT_THAT(ofLine, Contains(HasSubstr("mul.lo.s32")));
  for (const ListedLine& row : trace.ptx.rows) EXPECT_THAT(row.text, Not(HasSubstr("gridlens")));
}

TEST(Trace, ItsPtxSetsEveryRegisterThatItUses) {
  const Trace trace = traceOfBody(R"(int pair[2] = {t, n};
    for (int each : pair) {
      if (each > 2 && t != 1) break;
      b[t] = twice(each > 0 ? a[each] : n);
    })",
                                  "__device__ __forceinline__ int twice(int x) { if (x < 0) return 0; return 2 * x; }");
  std::set<std::string> results;
  std::set<std::string> all;
  int branches = 0;
  for (const ListedLine& row : trace.ptx.rows) {
    branches += row.text.starts_with("  @") ? 1 : 0;
    const std::regex name(R"((\. ?\w+ )?(%[a-z]+\d+))");
    for (std::sregex_iterator found(row.text.begin(), row.text.end(), name), end; found != end; ++found)
      ((*found)[1].matched ? results : all).insert((*found)[2]);
  }
  EXPECT_THAT(all, testing::IsSubsetOf(results));
  EXPECT_EQ(branches, 5);  // The loop, `&&`, two `if`s and `?:`.
}

TEST(Phases, DrawAReductionAsATree) {
  const Trace trace = traceOfBody(R"(__shared__ int s[4];
    s[t] = a[t];
    for (int d = 2; d > 0; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; })");
  EXPECT_THAT(diagramOf(trace),
              ElementsAre(ElementsAre("s[0] <- a[0]", "s[1] <- a[1]", "s[2] <- a[2]", "s[3] <- a[3]"),
                          ElementsAre("s[0] <- s[0] s[2]", "s[1] <- s[1] s[3]"), ElementsAre("s[0] <- s[0] s[1]")));
}

TEST(Phases, FollowValuesAcrossBarriersSwapsAndCalls) {
  const Trace trace = traceOfBody(R"(int left = a[0];
    __syncthreads();
    if (t == 0) { a[0] = a[1]; a[1] = sum(a[1], left); })",
                                  "__device__ int sum(int x, int y) { return x + y; }");
  EXPECT_THAT(diagramOf(trace), ElementsAre(ElementsAre("a[0] <- a[1]", "a[1] <- a[0] a[1]")));
}

TEST(Phases, FollowShufflesAndSplitAPhaseThatUsesItsOwnResults) {
  const Trace trace = traceOfBody(R"(int v = a[t];
    v += __shfl_down_sync(0xf, v, 1, 2);
    if (t == 2) { b[0] = v; b[1] = b[0]; })");
  EXPECT_THAT(diagramOf(trace), ElementsAre(ElementsAre("b[0] <- a[2] a[3]"), ElementsAre("b[1] <- b[0]")));
}

}  // namespace
}  // namespace gridlens
