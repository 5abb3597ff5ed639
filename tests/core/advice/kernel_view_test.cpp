#include "core/advice/kernel/kernel_view.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/advice/kernel/editor.hpp"
#include "core/base/words.hpp"
#include "core/languages/make_plan.hpp"

namespace gridlens::advice {
namespace {

/// Each access as thread 3 of block 2 makes it, with its guards: "write c[19] if i < n".
std::string accessesIn(const std::string& body, const std::string& helpers = {}) {
  const Source source{"t.cu", "//@ int a[100]\n//@ int c[100]\n//@ k<<<4, 8>>>(a, c, 30)\n" + helpers +
                                  "\n__global__ void k(int* a, int* c, int n) {\n"
                                  "int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                                  body + "\n}\n"};
  const auto plan = makePlan(source);
  const auto tree = syntax::parse({source.file, source.text});
  const KernelView view(*tree, evaluateExperiment(source), *plan, plan->launches.front());
  std::string words;
  for (const Access& access : view.accesses) {
    const auto element = view.valueOf(*access.index, {2, 3});
    appendListed(words,
                 fmt::format("{} {}[{}]", toString(access.kind), access.array ? plan->arrays[*access.array].name : "?",
                             element ? std::to_string(*element) : "?"),
                 "; ");
    if (view.isPosition(*access.index, 0)) words += " own";
    for (const Guard& guard : access.guards())
      words += fmt::format(" {} {} {} {}", guard.alternative != nullptr ? "or" : "if", view.spell(*guard.lower),
                           guard.isStrict ? "<" : "<=", view.spell(*guard.upper));
  }
  return words;
}

TEST(KernelView, FollowsPointersAndReferences) {
  EXPECT_EQ(accessesIn("int* p = c + n; p += 2; p[-i] = *(1 + a);"), "read a[1]; write c[13]");
  EXPECT_EQ(accessesIn("int& r = c[i]; const int* q = &a[i]; r = q[1];"), "read a[20]; write c[19] own");
  EXPECT_EQ(accessesIn("atomicAdd(&c[i % 4], __ldg(a + i));"), "read a[19] own; atomic c[3]");
  EXPECT_EQ(accessesIn("c[a[i]]++;"), "read a[19] own; write c[?]");
}

TEST(KernelView, FlattensRowsAndKnowsTheSourcesOwnArrays) {
  EXPECT_EQ(
      accessesIn("__shared__ int s[4][9]; int* row = s[2]; row[threadIdx.x] = g; __syncthreads(); c[0] = s[1][1];",
                 "__device__ int g;"),
      "read g[0]; write s[21]; read s[10]; write c[0]");
}

TEST(KernelView, FollowsCallsOncePerCall) {
  EXPECT_EQ(accessesIn("put(a, twice(i)); put(c, twice(1));",
                       "template <class T> __device__ T twice(T v) { return v + v; }\n"
                       "__device__ void put(int* to, int at) { to[at] = 0; }"),
            "write a[38]; write c[2]");
  EXPECT_EQ(accessesIn("each(i, [=](int j) { c[j + n] = 0; });",
                       "template <class F> __device__ void each(int at, F f) { f(at); }"),
            "write c[49]");
  EXPECT_EQ(accessesIn("c[down(i)] = 0;", "__device__ int down(int v) { return v > 0 ? down(v - 1) : 0; }"),
            "write c[?]");
}

TEST(KernelView, KeepsScopesBranchesAndLoopsApart) {
  EXPECT_EQ(accessesIn("{ int i = 5; a[i] = 0; } c[i] = 0;"), "write a[5]; write c[19] own");
  EXPECT_EQ(accessesIn("if (i > 10) i = 10; c[i] = 0;"), "write c[10]");
  EXPECT_EQ(accessesIn("for (; i < n; i += 32) a[i] = 0; c[i] = 0;"), "write a[?] if i < n; write c[?]");
  EXPECT_EQ(accessesIn("int2 p = make_int2(n, i); c[p.y] = 0; p.y = 1; a[p.x + p.y] = 0;"),
            "write c[19] own; write a[31]");
}

TEST(KernelView, KnowsThePositionInAnyArithmetic) {
  EXPECT_EQ(accessesIn("c[threadIdx.x + 8 * (blockIdx.x + 1) - blockDim.x] = 0;"), "write c[19] own");
  EXPECT_EQ(accessesIn("c[blockIdx.x * 7 + threadIdx.x + 2] = 0;"), "write c[19]");
}

TEST(KernelView, GivesGuardsAsTheyAreForThreadsThatPass) {
  EXPECT_EQ(accessesIn("if (i >= n || 2 > i) return; c[i] = 0;"), "write c[19] own if i < n if 2 <= i");
  EXPECT_EQ(accessesIn("bool out = i > n; if (out) a[0] = 0; else c[0] = 0;"),
            "write a[0] if n < i; write c[0] if i <= n");
  EXPECT_EQ(accessesIn("if (i < n || i < 3) c[0] = 0;"), "write c[0] or i < n or i < 3");
  EXPECT_EQ(accessesIn("c[0] = i < n ? a[0] : 0;"), "read a[0] if i < n; write c[0]");
  EXPECT_EQ(accessesIn("for (int j = 0;; ++j) { if (j > n) break; a[0] = 0; } c[0] = 0;"),
            "write a[0] if j <= n; write c[0]");
}

TEST(Edits, AreRefusedWhereTheyOverlapAndCountOnce) {
  EXPECT_EQ(edited("abc", {{{0, 1}, "x"}, {{0, 1}, "x"}}), "xbc");
  EXPECT_FALSE(edited("abc", {{{0, 2}, "x"}, {{1, 3}, "y"}}));
  EXPECT_FALSE(edited("abc", {}));
}

TEST(Edits, LeadBackToTheLinesOfTheText) {
  const std::string text = "1\n2\n3\n4\n5\n";
  const TextEdits edits{{{1, 1}, "\nnew\nnew"}, {{4, 6}, ""}};  // Gives 1, new, new, 2, 4, 5.
  std::vector<int> lines;
  for (int line = 0; line <= 6; ++line) lines.push_back(lineBefore(text, edits, line));
  EXPECT_EQ(lines, (std::vector{0, 1, 1, 1, 2, 4, 5}));
}

}  // namespace
}  // namespace gridlens::advice
