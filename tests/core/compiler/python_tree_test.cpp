#include "core/compiler/python_tree.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "tests/core/compiler/tree_text.hpp"

namespace gridlens::syntax {
namespace {

std::string outlineOfPython(const std::string& text) { return outlineText(parsePython("t.py", text)->root()[0]); }

std::string complaintAbout(const std::string& text) try {
  parsePython("t.py", text);
  return "none";
} catch (const Error& error) {
  return toString(error.diagnostics().front());
}

TEST(PythonTree, HasFunctionsAndStatements) {
  EXPECT_EQ(
      outlineOfPython("@cuda.jit\ndef k(a, n: T = 2):\n  for i in r(n):\n    if i: return\n    else: a[i, 0] += 1"),
      "(Function k @(Member jit (Name cuda)) (Parameter a) (Parameter n (Name T) =(Literal 2)) body:(Block "
      "(Loop for init:(Name i) if:(Call r (Name r) (Name n)) body:(Block (If if:(Name i) body:(Block (Jump return)) "
      "else:(Block (Assignment += (Subscript (Name a) (List (Name i) (Literal 0))) (Literal 1))))))))");
}

TEST(PythonTree, KeepsTheParenthesesOfOperands) {
  EXPECT_EQ(outlineOfPython("0 < (a # (\n - 1) // ((b)) < f(m=1)"),
            "(Binary < (Binary < (Literal 0) (Binary // (Parentheses (Binary - (Name a) (Literal 1))) "
            "(Parentheses (Name b)))) (Call f (Name f) (Keyword m (Literal 1))))");
}

TEST(PythonTree, PlacesNodesInTheTextAsItIs) {
  for (const char* size : {"8", "1000000"}) {
    const auto tree =
        parsePython("t.py", std::string("#@ n = ") + size + "\r\né = 'é'; x = (y //  # half\r\n  2) + 0x10");
    const Node& sum = tree->root()[1][1];
    EXPECT_EQ(sum.line, 2);
    EXPECT_EQ(tree->spell(sum), "(y // 2) + 0x10");
    EXPECT_EQ(tree->textOf(sum[1]), "0x10");
    EXPECT_EQ(sum[1].value, 16);
  }
}

TEST(PythonTree, GivesPythonsOwnComplaint) {
  EXPECT_EQ(complaintAbout("#@ n = 1\ndef f()\n  pass"), "t.py:2: error: expected ':'");
  EXPECT_THAT(complaintAbout(std::string("x = 1\0", 6)), ::testing::HasSubstr("null bytes"));
  EXPECT_EQ(complaintAbout(""), "none");
}

TEST(PythonTree, TakesLongSums) {
  std::string sum = "1";
  for (int term = 0; term < 600; ++term) sum += " + 1";
  EXPECT_THAT(outlineOfPython(sum), ::testing::HasSubstr("(Unknown)"));
}

}  // namespace
}  // namespace gridlens::syntax
