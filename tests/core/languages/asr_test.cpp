#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/explain.hpp"
#include "core/queries/judge/judge.hpp"
#include "tests/core/languages/refusal.hpp"

namespace gridlens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Text = const std::string&;

// Pieces of positional ASR text. The kernel's symbol table is 2, a procedure's 3 and the program's 4.

std::string number(int n) { return fmt::format("(IntegerConstant {} (Integer 4) :Decimal)", n); }
std::string var(Text name, int table = 2) { return fmt::format("(Var (SymbolRef {} \"{}\"))", table, name); }
std::string op(Text left, Text name, Text right) {
  return fmt::format("(IntegerBinOp {} :{} {} (Integer 4) nil)", left, name, right);
}
std::string test(Text left, Text name, Text right) {
  return fmt::format("(IntegerCompare {} :{} {} (Logical 4) nil)", left, name, right);
}
std::string set(Text target, Text value) { return fmt::format("\n(Assignment {} {} nil false false)", target, value); }
std::string when(Text condition, Text body) { return fmt::format("\n(If nil {} [{}] [])", condition, body); }
std::string axis(Text start, Text length) { return fmt::format("(dimension {} {})", start, length); }
std::string array(Text axes) { return fmt::format("(Array (Integer 4) [{}] :PointerArray)", axes); }
std::string intrinsic(int id, Text arguments) {
  return fmt::format("(IntrinsicElementalFunction {} [{}] 0 (Integer 4) nil)", id, arguments);
}

std::string item(Text whole, const std::vector<std::string>& subscripts) {
  std::string list;
  for (Text subscript : subscripts) list += "(array_index nil " + subscript + " nil)";
  return fmt::format("(ArrayItem {} [{}] (Integer 4) :ColMajor nil)", whole, list);
}

std::string loop(Text counter, Text limits, Text body, Text name = "nil") {
  return fmt::format("\n(DoLoop {} (do_loop_head {} {}) [{}] [])", name, counter, limits, body);
}

std::string declare(Text name, Text intent, Text type = "(Integer 4)", int table = 2) {
  return fmt::format(R"("{0}" (Variable {1} "{0}" [] :{2} nil nil :Default {3}))", name, table, intent, type);
}

/// The kernel k(a, n) with the local variables i and j. Its body starts on line 2.
Source unit(Text typeOfA, Text body, Text launch = "k<<<1, 1>>>(a, 4)", Text otherSymbols = "") {
  const std::string symbols =
      declare("a", "InOut", typeOfA) + declare("n", "In") + declare("i", "Local") + declare("j", "Local");
  return {
      .file = "pasted",
      .text = fmt::format(
          R"((TranslationUnit (SymbolTable 0 {{"k" (GpuKernelFunction (SymbolTable 2 {{{}}}) "k" nil [] [{} {}] [{}] :Public) {}}}) []))",
          symbols, var("a"), var("n"), body, otherSymbols),
      .launches = launch.empty() ? std::vector<std::string>() : std::vector{launch}};
}

const std::string kThread = "(GpuThreadIndex 0 (Integer 4) nil)";
const std::string kGlobal =
    op(op("(GpuBlockIndex 0 (Integer 4) nil)", "Mul", "(GpuBlockSize 0 (Integer 4) nil)"), "Add", kThread);
const std::string kFour = array(axis(number(1), number(4)));

std::string a(int subscript) { return item(var("a"), {number(subscript)}); }

std::vector<int> contentsOf(const Source& source) {
  const gridlens::Run run = runSource(source);
  EXPECT_FALSE(run.hasErrors()) << run.findings.front().message;
  const int* first = run.arrays.at(0).contents->as<int>();
  return {first, first + run.plan->arrays[0].elements()};
}

TEST(Asr, IndicesCountFromZeroAndArraysFromOne) {
  const Source source =
      unit(kFour, set(var("i"), kGlobal) + set(item(var("a"), {var("i")}), number(7)), "k<<<2, 2>>>(a, 0)");
  const gridlens::Run run = runSource(source);
  ASSERT_EQ(run.findings.size(), 1);
  EXPECT_EQ(run.findings[0].line, 3);
  EXPECT_THAT(run.findings[0].message, HasSubstr("thread 0 of block 0 writes a(0)"));
  EXPECT_THAT(run.findings[0].hint, HasSubstr("`a(i) = 7`"));
  const Explanation found = explain(source, {}, {.element = Question::Element{"a", -1}});
  ASSERT_EQ(found.accesses.size(), 1);
  EXPECT_EQ(toString(found.accesses[0].index),
            "i - 1 = 0 - 1 = -1, where i = block_index(0) * block_size(0) + thread_index(0) = 0 * 2 + 0 = 0");
}

TEST(Asr, ColumnsAreContiguousAndEachSubscriptIsHeldToItsAxis) {
  const std::string matrix = array(axis(number(-1), number(2)) + axis(number(0), var("n")));
  Source source = unit(matrix, set(item(var("a"), {number(0), number(1)}), number(5)), "");
  source.text = ";@ int a[6]\n;@ k<<<1, 1>>>(a, 3)\n" + source.text;
  EXPECT_THAT(contentsOf(source), ElementsAre(0, 0, 0, 5, 0, 0));
  EXPECT_EQ(makePlan(source)->arrays[0].declaration(), "a(-1:0, 0:2)");
  const gridlens::Run run =
      runSource(unit(matrix, set(item(var("a"), {number(1), number(0)}), number(5)), "k<<<1, 1>>>(a, n)"));
  ASSERT_EQ(run.findings.size(), 1);
  EXPECT_THAT(run.findings[0].message, HasSubstr("a(1, 0), but dimension 1 runs from -1 to 0"));
}

TEST(Asr, LoopsAndBranchesFollowFortran) {
  const auto add = [](int at, Text amount) { return set(a(at), op(a(at), "Add", amount)); };
  const std::string body = loop(var("i"), number(5) + number(1) + number(-2), add(1, var("i"))) +
                           loop(var("i"), number(1) + var("n") + "nil",
                                loop(var("j"), number(1) + var("n") + "nil",
                                     when(test(var("j"), "Gt", var("i")), "(Cycle \"outer\")") +
                                         when(test(var("i"), "Eq", number(4)), "(Exit \"outer\")") + add(2, number(1))),
                                "\"outer\"") +
                           "(WhileLoop nil " + test(a(3), "Lt", number(9)) + "[" + add(3, var("n")) + "] [])" +
                           "(Select nil " + var("n") + "[(CaseStmt [" + number(1) + "] [" + add(4, number(1)) +
                           "] false) (CaseStmt_Range " + number(3) + " nil [" + add(4, number(2)) + "])] [" +
                           add(4, number(3)) + "] false)";
  EXPECT_THAT(contentsOf(unit(kFour, body)), ElementsAre(9, 6, 12, 2));
}

TEST(Asr, IntrinsicsKeepFortransSigns) {
  const std::string body =
      set(a(1), intrinsic(2, number(-7) + var("n"))) + set(a(2), intrinsic(51, number(-7) + var("n"))) +
      set(a(3), intrinsic(122, number(1) + var("n") + number(2))) + set(a(4), op(number(-3), "Pow", var("n")));
  EXPECT_THAT(contentsOf(unit(kFour, body)), ElementsAre(-3, 1, 4, 81));
}

TEST(Asr, AProcedureSeesAnArrayWithItsOwnBounds) {
  const std::string procedure = "\"p\" (Function (SymbolTable 3 {" +
                                declare("b", "InOut", array(axis(number(0), "nil")), 3) +
                                declare("size", "Out", "(Integer 4)", 3) + "}) \"p\" nil [] [" + var("b", 3) +
                                var("size", 3) + "] [" + set(item(var("b", 3), {number(0)}), number(8)) +
                                set(var("size", 3), "(ArraySize " + var("b", 3) + " nil (Integer 4) nil)") + "] nil)";
  const std::string call =
      "(SubroutineCall (SymbolRef 0 \"p\") nil [(call_arg " + var("a") + ") (call_arg " + a(3) + ")])";
  EXPECT_THAT(contentsOf(unit(kFour, call, "k<<<1, 1>>>(a, 4)", procedure)), ElementsAre(8, 0, 4, 0));
}

TEST(Asr, HostCodeGivesTheLaunchAndTheContents) {
  const std::string count = var("count", 4);
  const std::string host = "\"main\" (Program (SymbolTable 4 {" +
                           declare("x", "Local", "(Allocatable " + array(axis("nil", "nil")) + ")", 4) +
                           declare("count", "Local", "(Integer 4)", 4) + declare("i", "Local", "(Integer 4)", 4) +
                           "}) \"main\" [] [" + set(count, number(3)) + "(Allocate [(alloc_arg " + var("x", 4) + "[" +
                           axis(number(1), count) + "])] nil nil nil)" +
                           loop(var("i", 4), number(1) + count + "nil",
                                set(item(var("x", 4), {var("i", 4)}), op(var("i", 4), "Mul", number(10)))) +
                           "(GpuKernelLaunch (SymbolRef 0 \"k\") " + op(op(count, "Add", number(1)), "Div", number(2)) +
                           number(2) + "[(call_arg " + var("x", 4) + ") (call_arg " + count + ")]) (GpuSync)])";
  const std::string element = item(var("a"), {op(kGlobal, "Add", number(1))});
  const Source source =
      unit(array(axis("nil", "nil")),
           when(test(kGlobal, "GtE", var("n")), "(Return)") + set(element, op(element, "Add", number(1))), "", host);
  EXPECT_EQ(makePlan(source)->proposal,
            ";@ count = 3\n;@ int a[count] = (i + 1) * 10\n;@ k<<<(count + 1) / 2, 2>>>(a, count)\n");
  EXPECT_THAT(contentsOf(source), ElementsAre(11, 21, 31));
  const Explanation idle = explain(source, {}, {.thread = Question::Thread{{1, 0, 0}, {1, 0, 0}}});
  ASSERT_EQ(idle.guards.size(), 1);
  EXPECT_THAT(toString(idle.guards[0].test), HasSubstr(">= n is true: 1 * 2 + 1 >= 3"));
}

TEST(Asr, ReadsMemberNamesTagsAndTheNewerSchema) {
  const Source source{"k.asr",
                      R"((TranslationUnit :symtab (SymbolTable :id 0 :symbols {
    "k" (Function :symtab (SymbolTable :id 1, :symbols { ; a comment
        "x" (Variable :name "x" :intent :Out :unheard_of [] :type
          (Array :type (Real :kind 8) :dims [(dimension :start nil :length nil)] :memory_space :Global))})
      :name "k" :function_signature (FunctionType :exec_space :Kernel) :args [(Var :v (SymbolRef 1 "x"))]
      :body [#asr/loc [[1 2] (Assignment :target (Var :v (SymbolRef 1 "x"))
                               :value (RealConstant :r #asr/float64 "3ff8000000000000" :type (Real :kind 8)))]])})))",
                      {},
                      {"k<<<1, 1>>>(x)"}};
  EXPECT_EQ(runSource(source).arrays.at(0).contents->as<double>()[999], 1.5);
}

TEST(Asr, TheListingHasParenthesesOnlyWhereTheyMatter) {
  const std::string sum =
      op(var("i"), "Sub", op(var("j"), "Sub", op(number(2), "Mul", op(var("n"), "Add", number(1)))));
  const std::vector<ListedLine> lines = asrFrontend().listing(unit(kFour, set(a(1), sum)));
  ASSERT_EQ(lines.size(), 8);
  EXPECT_EQ(lines[2].text, "  integer(4), intent(inout) :: a(4)");
  EXPECT_EQ(lines[6].text, "  a(1) = i - (j - 2 * (n + 1))");
  EXPECT_EQ(lines[6].line, 2);
}

TEST(Asr, RefusesByNameAndPlace) {
  EXPECT_EQ(refusalOf(unit(kFour, "\n(Print nil)")), "pasted:2:1: error: Print is not supported in a kernel");
  EXPECT_THAT(refusalOf(unit(kFour, set(a(1), intrinsic(52, number(1))))), HasSubstr("IntrinsicElementalFunction 52"));
  EXPECT_THAT(refusalOf(unit("(Complex 4)", "")), HasSubstr("the type Complex"));
  EXPECT_THAT(refusalOf(unit(kFour, set(var("q"), number(1)))), HasSubstr("symbol table 2 has no 'q'"));
  EXPECT_THAT(refusalOf({"k.asr", "(TranslationUnit (SymbolTable 0 {}) [])"}), HasSubstr("no kernel"));
  EXPECT_THAT(refusalOf({"k.asr", std::string(10'000, '[')}), HasSubstr("--max-nesting"));
}

TEST(Asr, ATreeThatIsCutShortIsAnError) {
  const Source whole = unit(kFour, set(a(1), number(1)));
  for (std::size_t size = 0; size < whole.text.size(); ++size)
    EXPECT_THROW(asrFrontend().listing({"k.asr", whole.text.substr(0, size)}), Error) << size;
}

}  // namespace
}  // namespace gridlens
