#include <gmock/gmock.h>

#include "core/advice/fix/fix.hpp"
#include "core/advice/hints.hpp"
#include "core/queries/judge/judge.hpp"

// A mistake gets the same hint and the same fix however it is spelled, and the two agree.

namespace gridlens {
namespace {

struct Mistake {
  std::string name;
  std::string text;
  std::string hint;   // The first finding's hint holds this.
  std::string fixed;  // The fixed text holds this.
};

void PrintTo(const Mistake& mistake, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << mistake.name;
}

constexpr const char* kPlace = "blockIdx.x * blockDim.x + threadIdx.x";

/// Should give c = a + 1. In `code`, KERNEL stands for the kernel's head and PLACE for the thread's place in the grid.
std::string line(std::string code, const std::string& launch = "k<<<cover(n), 32>>>(a, c, n)",
                 const std::string& expected = "i + 1") {
  for (const auto& [word, meaning] :
       {std::pair{"KERNEL", "__global__ void k(const int* a, int* c, int n)"}, {"PLACE", kPlace}})
    for (std::size_t at = code.find(word); at != std::string::npos; at = code.find(word))
      code.replace(at, std::string_view(word).size(), meaning);
  return "//@ n = 100\n//@ in int a[n] = i\n//@ out int c[n]\n//@ " + launch + "\n//@ expect c = " + expected + "\n" +
         code + "\n";
}

/// The same on two axes. `body` sees x and y.
std::string plane(const std::string& helpers, const std::string& body) {
  return "//@ w = 20\n//@ h = 11\n//@ in int a[h][w] = i\n//@ out int c[h][w]\n"
         "//@ k<<<cover(w, h), dim3(8, 4)>>>(a, c, w, h)\n//@ expect c = i + 1\n" +
         helpers +
         "\n__global__ void k(const int* a, int* c, int w, int h) {\n"
         "  const auto x = threadIdx.x + blockDim.x * blockIdx.x, y = threadIdx.y + blockDim.y * blockIdx.y;\n  " +
         body + "\n}\n";
}

/// One block reverses a through shared memory.
std::string reversal(const std::string& code) { return line(code, "k<<<1, n>>>(a, c, n)", "n - 1 - i"); }

std::string counting(const std::string& code) {
  return "//@ n = 100\n//@ in int a[n] = i % 4\n//@ int c[4]\n//@ k<<<4, 32>>>(a, c, n)\n//@ expect c = 25\n" + code;
}

std::vector<Mistake> missingGuards() {
  const std::string guard = "Guard the access with if (i < n)";
  return {
      {"Braces", line("KERNEL { int i{int(PLACE)}; c[i] = a[i] + 1; }"), guard, "if (i < n) c[i]"},
      {"AutoAndDereference", line("KERNEL { auto i = PLACE; *(c + i) = *(i + a) + 1; }"), guard, "if (i < n) *(c + i)"},
      {"Lambda", line("KERNEL { auto me = [] { return PLACE; }; size_t i = me(); c[i] = a[i] + 1; }"), guard,
       "if (i < n) c[i]"},
      {"Pointer", line("KERNEL {\n  int i = PLACE;\n  int* p = &c[i];\n  *p = a[i] + 1;\n}"), guard,
       "threadIdx.x;\n  if (i >= n) return;\n  int* p"},
      {"Reference", line("KERNEL { long i = PLACE; int& mine = c[i]; mine = i + 1; }"), guard, "if (i >= n) return;"},
      {"StoreInHelper",
       line("__device__ void put(int* to, int at, int v) { to[at] = v; }\nKERNEL { int i = PLACE; put(c, i, i + 1); }"),
       guard, "if (i < n) put(c, i"},
      {"AllInHelper",
       line("__device__ void work(int* to, int size) { int j = PLACE; to[j] = j + 1; }\nKERNEL { work(c, n); }"),
       "if (j < size)", "if (j < size) to[j]"},
      {"HelperWithoutSize",
       line("__device__ void work(int* to) { int j = PLACE; to[j] = j + 1; }\nKERNEL { work(c); }"),
       std::string("if (") + kPlace + " < n)", "threadIdx.x < n) work(c);"},
      {"ElementFromHelper",
       line("__device__ int& at(int* p, int j) { return p[j]; }\nKERNEL { int i = PLACE; at(c, i) = i + 1; }"),
       "runs to 127", "if (i < n) at(c, i)"},
      {"BeforeElse", line("KERNEL { int i = PLACE; __syncthreads(); if (i % 2) c[i] = i + 1; else c[i] = 1 + i; }"),
       guard, "{ if (i < n) c[i] = i + 1; } else if (i < n) c[i]"},
      {"BlockForEachRow",
       "//@ w = 20\n//@ out int c[5][w]\n//@ k<<<5, 32>>>(c, w)\n__global__ void k(int* c, int w) { int at = "
       "blockIdx.x * w + threadIdx.x; c[at] = at; }",
       "if (threadIdx.x < w)", "if (threadIdx.x < w) c[at]"},
      {"OutParameter", line("__device__ void me(int& j) { j = PLACE; }\nKERNEL { int i; me(i); c[i] = i + 1; }"), guard,
       "if (i < n) c[i]"},
      {"NoVariable", line("#define ME (PLACE)\nKERNEL { c[ME] = a[ME] + 1; }"), "if (ME < n)", "if (ME < n) c[ME]"},
      {"ReusedName", line("KERNEL { { int i = 7; if (i < n) printf(\"\"); } int i = PLACE; c[i] = a[i] + 1; }"), guard,
       "if (i < n) c[i]"},
      {"BuiltUp", line("KERNEL { int i = blockIdx.x; i *= blockDim.x; i += threadIdx.x; c[i] = i + 1; }"), guard,
       "if (i < n) c[i]"},
      {"TemplateInNamespace",
       line("namespace demo { template <class T, int B> __global__ void k(const T* a, T* c, int n) {\n"
            "  int i = blockIdx.x * B + threadIdx.x; c[i] = a[i] + T(1); } }",
            "demo::k<int, 32><<<cover(n), 32>>>(a, c, n)"),
       guard, "if (i < n) c[i]"},
      {"Struct",
       line("struct At { int block, cell; };\n__device__ At at() { At p; p.cell = PLACE; p.block = 0; return p; }\n"
            "KERNEL { At p = at(); c[p.cell] = p.cell + 1; }"),
       "if (p.cell < n)", "if (p.cell < n) c[p.cell]"},
      {"IndexMacro", plane("#define AT(r, k) ((r) * w + (k))", "c[AT(y, x)] = a[AT(y, x)] + 1;"), "if (x < w && y < h)",
       "if (x < w && y < h) c["},
      {"RowPointer", plane("", "if (y >= h) return;\n  int* row = c + y * w;\n  row[x] = y * w + x + 1;"), "if (x < w)",
       "if (y >= h || x >= w) return;"},
  };
}

std::vector<Mistake> wrongGuards() {
  return {
      {"InHelper",
       line("__device__ bool inside(int j, int m) { return j <= m; }\n"
            "KERNEL { int i = PLACE; if (inside(i, n)) c[i] = a[i] + 1; }"),
       "j < m instead of j <= m on line 6", "return j < m;"},
      {"InMacro", line("#define INSIDE(j) ((j) <= n)\nKERNEL { int i = PLACE; if (INSIDE(i)) c[i] = a[i] + 1; }"),
       "i < n instead of i <= n", "((j) < n)"},
      {"Negated", line("KERNEL { int i = PLACE; const bool done = n < i; if (!done) c[i] = a[i] + 1; }"),
       "n <= i instead of n < i", "done = n <= i;"},
      {"PlusOne", line("KERNEL { int i = PLACE; if (i >= n + 1) { return; } c[i] = a[i] + 1; }"),
       "i >= n instead of i >= n + 1", "if (i >= n) {"},
      {"StrideLoop", line("KERNEL { int i = PLACE; while (i <= n) { c[i] = a[i] + 1; i += blockDim.x * gridDim.x; } }"),
       "i < n instead of i <= n", "while (i < n)"},
      {"StopsShort", line("KERNEL { unsigned i = PLACE; if (i >= n - 1) return; c[i] = a[i] + 1; }"),
       "leaves the last one out. Write i >= n instead", "if (i >= n) return;"},
      {"ExitWithAnd", plane("", "if (x >= w && y >= h) return;\n  c[y * w + x] = y * w + x + 1;"),
       "Write || instead of &&", "x >= w || y >= h"},
      {"BoundsCrossed", plane("", "if (x < h && y < w) c[y * w + x] = y * w + x + 1;"),
       "Compare x with w instead of h, and y with h instead of w", "x < w && y < h"},
  };
}

std::vector<Mistake> wrongIndices() {
  return {
      {"PositionInHelper",
       line("__device__ int me() { return blockDim.x * blockDim.x + threadIdx.x; }\n"
            "KERNEL { int i = me(); if (i < n) c[i] = i + 1; }"),
       "line 6 has blockDim.x * blockDim.x + threadIdx.x", std::string("return ") + kPlace},
      {"PositionInMacro",
       line("#define ME (threadIdx.x + blockIdx.x * gridDim.x)\nKERNEL { if (ME < n) c[ME] = a[ME] + 1; }"),
       "place in the grid is", std::string("#define ME (") + kPlace + ")"},
      {"PositionThroughNames",
       line("KERNEL { int t = threadIdx.x, b = blockIdx.x; int i = b + t; if (i < n) c[i] = i + 1; }"), "has b + t",
       std::string("int i = ") + kPlace},
      {"NoBlockIndex", line("KERNEL { auto i{threadIdx.x}; if (i < n) c[i] = a[i] + 1; }"), "never uses blockIdx.x",
       std::string("i{") + kPlace + "}"},
      {"Stride",
       line("KERNEL { const int step = blockDim.x; for (int i = PLACE; i < n; i = i + step) c[i] = PLACE; }",
            "k<<<2, 8>>>(a, c, n)", "i % 16"),
       "advances i by 8", "step = gridDim.x * blockDim.x;"},
      {"PitchAsArgument",
       plane("__device__ int at(int r, int k, int pitch) { return r * pitch + k; }",
             "if (x < w && y < h) c[at(y, x, h)] = y * w + x + 1;"),
       "Multiply the row by w, not by h", "c[at(y, x, w)]"},
      {"PitchInMacro", plane("#define AT(r, k) ((r) * h + (k))", "if (x < w && y < h) c[AT(y, x)] = a[AT(y, x)] + 1;"),
       "Multiply the row by w, not by h", "((r) * w + (k))"},
      {"ArgumentsOfHelper",
       plane("__device__ int at(int r, int k, int pitch) { return r * pitch + k; }",
             "if (x < w && y < h) c[at(x, y, w)] = y * w + x + 1;"),
       "swapped in at(x, y, w)", "c[at(y, x, w)]"},
      {"Mirror",
       line("KERNEL { int i = PLACE; if (i < n) { const int* p = a + (n - i); c[i] = *p; } }",
            "k<<<cover(n), 32>>>(a, c, n)", "n - 1 - i"),
       "Write n - 1 - i", "(n - 1 - i)"},
      {"Bytes", line("KERNEL { int i = PLACE; if (i < n) *(c + sizeof(int) * i) = i + 1; }"), "Leave out sizeof(int)",
       "*(c + i)"},
      {"Overflow",
       line("KERNEL { int i = PLACE; if (i >= n) return; int far = i * 30000000u; c[i] = a[far / 30000000] + 1; }"),
       "overflows 32 bits", "long long far = (long long)i * 30000000"},
      {"SharedByGrid",
       line("KERNEL { __shared__ int s[32]; int i = PLACE; if (i < n) { s[i] = a[i]; c[i] = s[threadIdx.x] + 1; } }"),
       "Index it by threadIdx.x", "s[threadIdx.x] = a[i]"},
  };
}

std::vector<Mistake> wrongOrders() {
  const std::string head = "__global__ void k(const int* a, int* c, int n) {\n  int i = " + std::string(kPlace) + ";\n";
  return {
      {"BarrierBetweenHelpers",
       reversal("__device__ void load(int* s, const int* a) { s[threadIdx.x] = a[threadIdx.x]; }\n"
                "__device__ int other(const int* s, int n) { return s[n - 1 - threadIdx.x]; }\n"
                "KERNEL {\n  __shared__ int s[1024];\n  load(s, a);\n  c[threadIdx.x] = other(s, n);\n}"),
       "Put __syncthreads() before line 11.", "load(s, a);\n  __syncthreads();\n"},
      {"BarrierThroughPointers",
       reversal("KERNEL {\n  __shared__ int s[1024];\n  int *mine = s + threadIdx.x, &far = s[n - 1 - threadIdx.x];\n"
                "  *mine = a[threadIdx.x];\n  c[threadIdx.x] = far;\n}"),
       "Put __syncthreads() before line 10.", "__syncthreads();\n  c[threadIdx.x] = far;"},
      {"BarrierWithinGuard",
       line("KERNEL {\n  __shared__ int s[128];\n  int t = threadIdx.x;\n  if (t < n) {\n    s[t] = a[t];\n"
            "    c[t] = s[n - 1 - t];\n  }\n}",
            "k<<<1, 128>>>(a, c, n)", "n - 1 - i"),
       "before line 11, outside the if", "  }\n  __syncthreads();\n  if (t < n) {\n    c[t]"},
      {"BarrierInBareLoop",
       line("KERNEL {\n  __shared__ int s[64];\n  int t = threadIdx.x;\n  s[t] = 1;\n  __syncthreads();\n"
            "  for (int d = 32; d; d >>= 1)\n    if (t < d) s[t] += s[t + d];\n"
            "  for (int j = t; j < n; j += 64) c[j] = s[0];\n}",
            "k<<<1, 64>>>(a, c, n)", "64"),
       "at the end of the loop's body (line 12)",
       "d >>= 1) {\n    if (t < d) s[t] += s[t + d];\n    __syncthreads();\n  }"},
      {"BuffersTakeTurns",
       line(
           "KERNEL {\n  __shared__ int p[1024], q[1024];\n  int *from = p, *to = q, t = threadIdx.x;\n  from[t] = 1;\n"
           "  __syncthreads();\n  for (int d = 1; d < n; d *= 2) {\n    to[t] = from[t] + (t >= d ? from[t - d] : 0);\n"
           "    int* old = from; from = to; to = old;\n  }\n  c[t] = from[t];\n}",
           "k<<<1, n>>>(a, c, n)"),
       "at the end of the loop's body (line 14)", "to = old;\n    __syncthreads();\n  }"},
      {"AtomicSpelledOut", counting(head + "  if (i < n) c[a[i]] = c[a[i]] + 1;\n}"), "atomicAdd(&c[a[i]], …)",
       "if (i < n) atomicAdd(&c[a[i]], 1);"},
      {"AtomicInHelper",
       counting("__device__ void bump(int* p) { ++*p; }\n" + head + "  if (i < n) bump(c + a[i]);\n}"),
       "atomicAdd(p, …)", "{ atomicAdd(p, 1); }"},
      {"AtomicByReference", counting(head + "  if (i >= n) return;\n  int& bin = c[i % 4];\n  bin++;\n}"),
       "atomicAdd(&bin, …)", "atomicAdd(&bin, 1);"},
      {"SharedTooSmall",
       line("constexpr int T = 16;\nKERNEL {\n  __shared__ int s[T];\n  int i = PLACE;\n"
            "  s[threadIdx.x] = i;\n  __syncthreads();\n  if (i < n) c[i] = s[threadIdx.x] + 1;\n}"),
       "use 32 elements of s, but it has 16", "s[T + 16]"},
  };
}

class Rules : public testing::TestWithParam<Mistake> {};

TEST_P(Rules, GiveAHintAndAFixThatAgree) {
  const Source source{"t.cu", GetParam().text};
  gridlens::Run run = runSource(source);
  addHints(run, source);
  ASSERT_FALSE(run.findings.empty());
  EXPECT_THAT(run.findings.front().hint, testing::HasSubstr(GetParam().hint));
  const auto fix = findFix(run, source);
  ASSERT_TRUE(fix);
  EXPECT_THAT(fix->text, testing::HasSubstr(GetParam().fixed));
  EXPECT_FALSE(runSource({"t.cu", fix->text}).hasErrors());
}

INSTANTIATE_TEST_SUITE_P(MissingGuard, Rules, testing::ValuesIn(missingGuards()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(WrongGuard, Rules, testing::ValuesIn(wrongGuards()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(WrongIndex, Rules, testing::ValuesIn(wrongIndices()), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(WrongOrder, Rules, testing::ValuesIn(wrongOrders()), testing::PrintToStringParamName());

}  // namespace
}  // namespace gridlens
