#include "core/directives/rewrite.hpp"
#include "tests/core/directives/experiments.hpp"

namespace gridlens::testing {
namespace {

std::string valueWith(const std::string& source, const std::string& expression) {
  return toString(evaluateExperiment({"t.cu", "//@ n = 10\n//@ v = " + expression + '\n' + source}).constants.back());
}

TEST(SourceConstants, AreFoundInTheirOwnScope) {
  const std::string source = "namespace detail { constexpr int N = 8, M = N * 2; }\nconstexpr int N = 16 * 2;";
  EXPECT_EQ(valueWith(source, "N"), "32");
  EXPECT_EQ(valueWith(source, "detail::N"), "8");
  EXPECT_EQ(valueWith(source, "M"), "16");
  EXPECT_EQ(
      valueWith("struct Cfg { static constexpr int TILE = 32; enum class E { A = 3, B }; };", "Cfg::TILE + Cfg::E::B"),
      "36");
  EXPECT_EQ(valueWith("namespace a { const int K = 1; } namespace b { const int K = 2; } using b::K;", "K"), "2");
  EXPECT_TRUE(isRefused({"t.cu", "namespace a { const int K = 1; } namespace b { const int K = 2; }\n//@ v = K"},
                        "the source's 'K' is not a number"));
}

TEST(SourceConstants, HaveTheCompilersValue) {
  EXPECT_EQ(valueWith("constexpr int half(int x) { return x / 2; }\nconstexpr int N = half(64);", "N + half(n)"), "37");
  EXPECT_EQ(valueWith("#define ALL (-1u / 2)", "ALL + 1"), "2147483648");
  EXPECT_EQ(valueWith("struct P { float x, y; char c; };\n#define BYTES 2 * sizeof(P)", "BYTES + sizeof(P)"), "36");
  EXPECT_EQ(valueWith("template <int K> struct Log { static const int v = Log<K / 2>::v + 1; };\n"
                      "template <> struct Log<1> { static const int v = 0; };\nconst int L = Log<256>::v;",
                      "L"),
            "8");
  EXPECT_EQ(valueWith("const float HALF = 1 / 2.f;", "HALF"), "0.5");
  EXPECT_EQ(valueWith("#if __CUDA_ARCH__ >= 800 && defined(__CUDACC__)\n#define T 2\n#else\n#define T 1\n#endif", "T"),
            "2");
}

TEST(SourceConstants, MayBePartsOfOthers) {
  const std::string source =
      "template <class T, int K> struct Tile { static constexpr int size = K * sizeof(T); };\n"
      "constexpr int kSizes[] = {3, 5};\nconstexpr struct { int rows; } kShape{7};\nconstexpr int N = 2;";
  EXPECT_EQ(valueWith(source, "Tile<unsigned short, 4>::size + kSizes[1] + kShape.rows + ::N"), "22");
  EXPECT_EQ(valueWith(source, "N < 3 && n > N"), "1");
}

TEST(SourceConstants, AreComputedInCsOwnTypes) {
  EXPECT_EQ(valueWith("#define HASH(x) ((x) * 2654435761u >> 20)", "HASH(7)"), "1336");
  EXPECT_EQ(valueWith("#define MASK ~0u", "MASK >> 28"), "15");
}

TEST(SourceConstants, ShowAMistakeInTheSourcesOwnCdiv) {
  EXPECT_EQ(valueWith("constexpr int cdiv(int a, int b) { return a / b; }", "cdiv(n, 4)"), "2");
  EXPECT_EQ(valueWith("constexpr int cdiv(int a, int b) { return (a + b - 1) / b; }", "cdiv(n, 4)"), "3");
  EXPECT_EQ(valueWith("int cdiv(int a, int b) { return (a + b - 1) / b; }", "cdiv(n, 4)"), "3");
}

TEST(SourceConstants, MayBeComputedWhenTheProgramStarts) {
  const std::string source = "constexpr int N = 10 * 100;\nconst int B = ceil(N / 256.0);\n#define MORE (B + 1)";
  EXPECT_EQ(valueWith(source, "B + MORE + N"), "1009");
}

TEST(SourceConstants, DoNotDependOnTheKernels) {
  EXPECT_EQ(valueWith("constexpr int N = 4 * 4;\n__global__ void k() { mistake }", "N"), "16");
}

TEST(SourceConstants, MayBeMacrosOverTheDirectivesNames) {
  const std::string source = "#define UP(a, b) (((a) + (b) - 1) / (b))\n#define BLOCKS UP(n, 4)\n#define SHAPE (8, 4)";
  EXPECT_EQ(valueWith(source, "BLOCKS + UP(n, 3)"), "7");
  EXPECT_EQ(valueWith(source, "SHAPE"), "(8, 4)");
}

TEST(SourceConstants, ShowTheExtentThatTheyRoundUp) {
  for (const std::string definition : {"#define BLOCKS UP(N, 256)", "constexpr int BLOCKS = UP(N, 256);"}) {
    const Experiment experiment = evaluateExperiment(
        {"t.cu", "//@ k<<<BLOCKS, 256>>>()\n#define UP(a, b) ((a + b - 1) / b)\nconst int N = 1000;\n" + definition});
    EXPECT_EQ(experiment.launches[0].extent, Dim3{1000}) << definition;
  }
}

TEST(SourceConstants, AreEditedWhereTheCompilerFindsThem) {
  const std::string text =
      "//@ k<<<1, B>>>()\r\nnamespace old { const int B = 1; }\r\n//@ n = 1\r\nconst int B = 2;\r\n";
  EXPECT_EQ(applyEdits(text, setBlock(text, 0, "64")),
            "//@ k<<<1, B>>>()\r\nnamespace old { const int B = 1; }\r\n//@ n = 1\r\nconst int B = 64;\r\n");
}

TEST(Directives, MayHaveTheSpaceThatAFormatterAdds) {
  EXPECT_EQ(parseDirectives("// @ a = 1\n// @param b = 2\n//@ c = 3").constants.size(), 2U);
  EXPECT_EQ(parseDirectives("import triton\n# @ a = 1\n# @triton.jit\n", "t.py").constants.size(), 1U);
}

}  // namespace
}  // namespace gridlens::testing
