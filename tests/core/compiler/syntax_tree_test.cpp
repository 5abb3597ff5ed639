#include <gmock/gmock.h>

#include "core/platform/temporary_folder.hpp"
#include "tests/core/compiler/tree_text.hpp"

namespace gridlens::syntax {
namespace {

using testing::ElementsAre;

std::shared_ptr<const Tree> treeOf(const std::string& text) { return parse({"test.cu", text}); }

/// The last statement of a kernel with this body.
std::string statementIn(const std::string& body, const std::string& before = "") {
  const auto tree = treeOf(before + "\n__global__ void k(float* a, int i, int n) {\n" + body + "\n}");
  return outlineText(*tree->functions().back()->part(Role::Body)->children.back());
}

TEST(SyntaxTree, LeavesImplicitConversionsOut) {
  EXPECT_EQ(statementIn("*(a + i) = static_cast<int>(n);"),
            "(Assignment = (Prefix * (Parentheses (Binary + (Name a) (Name i)))) (Cast (Name n)))");
}

TEST(SyntaxTree, NamesThePartsOfStatements) {
  EXPECT_EQ(statementIn("if (i) return; else n++;"), "(If if:(Name i) body:(Jump return) else:(Postfix ++ (Name n)))");
  EXPECT_EQ(statementIn("if (i = 1; n) return;"),
            "(If init:(Assignment = (Name i) (Literal 1)) if:(Name n) body:(Jump return))");
  EXPECT_EQ(statementIn("for (;; ++i) break;"), "(Loop for step:(Prefix ++ (Name i)) body:(Jump break))");
  EXPECT_EQ(statementIn("#pragma unroll\nfor (; n;) break;"), "(Loop for if:(Name n) body:(Jump break))");
  EXPECT_EQ(statementIn("do {} while (n);"), "(Loop do body:(Block) if:(Name n))");
}

TEST(SyntaxTree, KeepsTheArgumentsOfAFunctionThatItDoesNotKnow) {
  EXPECT_EQ(statementIn("__nanosleep(a[i]);"), "(Call __nanosleep (Name __nanosleep) (Subscript (Name a) (Name i)))");
}

TEST(SyntaxTree, KeepsIntrinsicsWhateverIsIncluded) {
  for (const std::string header : {"cuda_runtime.h", "cuda_fp16.h", "cooperative_groups.h", "curand_kernel.h"}) {
    EXPECT_EQ(statementIn("a[i] = __fadd_rn(1, __umulhi(i, n));", "#include <" + header + ">"),
              "(Assignment = (Subscript (Name a) (Name i)) (Call __fadd_rn (Name __fadd_rn) (Literal 1) "
              "(Call __umulhi (Name __umulhi) (Name i) (Name n))))")
        << header;
  }
}

TEST(SyntaxTree, ReadsAnOverloadedOperatorAsAnOperator) {
  EXPECT_EQ(statementIn("Row{}[i];", "struct Row { __device__ int operator[](int) const; };"),
            "(Subscript [] (Cast (List)) (Name i))");
}

TEST(SyntaxTree, ResolvesANameInItsOwnScope) {
  const auto tree = treeOf("namespace detail { constexpr int N = 8; }\nconstexpr int N = 32;\nint f() { return N; }");
  const Node& name = *tree->root().all(Kind::Name).front();
  EXPECT_EQ(name.value, 32);
  EXPECT_EQ(name.declaration->line, 2);
  EXPECT_TRUE(name.declaration->has(kConstexpr));
}

TEST(SyntaxTree, DescribesATemplateKernel) {
  const auto tree = treeOf("#define B 128\ntemplate <class T = float, int Block = B> __global__ void k(const T* a) {}");
  const Node& kernel = *tree->functions().front();
  EXPECT_TRUE(kernel.isKernel());
  EXPECT_EQ(kernel[0].initializerText, "float");
  EXPECT_EQ(kernel[1].initializerText, "128");
  EXPECT_EQ(kernel[2].type.spelling, "T");
  EXPECT_TRUE(kernel[2].type.isConst);
}

TEST(SyntaxTree, ReadsALaunchInHostCode) {
  const auto tree = treeOf("__global__ void k(int) {}\nvoid f(int n) { k<<<n / 128, 128>>>(n); }");
  EXPECT_EQ(outlineText(*tree->root().all(Kind::Launch).at(0)),
            "(Launch k (Name k) grid:(Binary / (Name n) (Literal 128)) block:(Literal 128) (Name n))");
}

TEST(SyntaxTree, TellsWhichNodesHaveATextOfTheirOwn) {
  const auto tree = treeOf("#define AT(r, c) r * 8 + c\nint f(int y, int x) { return 2 * AT(y, x + 1); }");
  std::vector<std::string> written;
  for (const Node* node : tree->root().all())
    if (node->isExpression() && node->isWritten) written.emplace_back(tree->textOf(*node));
  EXPECT_THAT(written, ElementsAre("2", "y", "x", "1"));
  EXPECT_EQ(tree->spell((*tree->root().all(Kind::Jump).front())[0]), "2 * y * 8 + x + 1");
}

TEST(SyntaxTree, FollowsThePreprocessor) {
  const auto tree = parse(
      {"test.cu", "#if W > 2\n#define A 1\n#else\n#define A 2\n#endif\n#define GONE\n#undef GONE\n", {}, {"W=3"}});
  EXPECT_EQ(tree->macros.at("A").body, "1");
  EXPECT_EQ(tree->macros.at("W").body, "3");
  EXPECT_FALSE(tree->macros.contains("GONE"));
}

TEST(SyntaxTree, SeesAHeaderChangeThatAMacroNames) {
  const TemporaryFolder folder;
  const Input input{folder / "k.cu", "#define SIZES \"sizes.h\"\n#include SIZES\n"};
  EXPECT_EQ(parse(input)->files.size(), 1);
  for (const int size : {8, 16}) {
    folder.write("sizes.h", "constexpr int N = " + std::to_string(size) + ";\n");
    EXPECT_EQ(parse(input)->root().all(Kind::Variable).at(0)->value, size);
  }
}

}  // namespace
}  // namespace gridlens::syntax
