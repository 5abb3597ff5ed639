#include <gmock/gmock.h>

#include <bit>

#include "core/base/error.hpp"
#include "core/ptx/module.hpp"
#include "core/ptx/operands.hpp"

namespace gridlens::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Module withBody(const std::string& body) { return parse(".entry k() {\n" + body + "\n}"); }

TEST(PtxParser, ReadsAnEntryWithItsParametersAndBounds) {
  const Module module = parse(R"(.version 9.0 .target sm_90, debug .address_size 64
    .visible .entry k(.param .u64 .ptr .global .align 1 p, .param .align 8 .b8 s[24]) .maxntid 128, 1, 1 { ret; })");
  const Function& kernel = *module.findFunction("k");
  EXPECT_TRUE(module.isDebug);
  EXPECT_EQ(kernel.parameters[0].alignment, 8U);
  EXPECT_EQ(kernel.parameters[1].bytes, 24U);
  EXPECT_THAT(*kernel.maxThreads, ElementsAre(128, 1, 1));
}

TEST(PtxParser, ReadsEveryFormOfOperand) {
  const Module module =
      withBody("@!p ld.shared::cta.v2.f32 {a, _}, [%rd1+-8]; setp.lt.s32 p|q, (0xF0 & 0xCC) << 1, -1;");
  const auto& body = module.functions[0].body;
  EXPECT_TRUE(body[0].guard->negated);
  EXPECT_THAT(body[0].modifiers, ElementsAre("shared::cta", "v2", "f32"));
  EXPECT_EQ(body[0].operands[0].items[1].name, "_");
  EXPECT_EQ(body[0].operands[1].name, "%rd1");
  EXPECT_EQ(static_cast<std::int64_t>(body[0].operands[1].bits), -8);
  EXPECT_EQ(body[1].operands[0].kind, Operand::Kind::Pair);
  EXPECT_EQ(body[1].operands[1].bits, 0x180U);
}

TEST(PtxParser, GivesAConstantTheWidthOfItsUse) {
  const Module module = withBody("mov.f32 a, -1.5e0;");
  EXPECT_EQ(constantBits(module.functions[0].body[0].operands[1], *typeNamed("f32")), std::bit_cast<unsigned>(-1.5F));
}

TEST(PtxParser, KeepsTheNamesOfNestedScopesApart) {
  const Module module = withBody("{ .reg.b32 t<2>; bra L; L: mov.b32 t1, t2; } { .reg .b32 t1; L: mov.b32 t1, 0; }");
  const Function& kernel = module.functions[0];
  EXPECT_EQ(kernel.labels.at(kernel.body[0].operands[0].name), 1U);
  EXPECT_EQ(kernel.body[1].operands[0].name, kernel.registers[0].name + "1");
  EXPECT_EQ(kernel.body[1].operands[1].name, "t2");
  EXPECT_NE(kernel.body[2].operands[0].name, kernel.body[1].operands[0].name);
}

TEST(PtxParser, FollowsInliningBackToTheUsersFile) {
  const Module module = withBody(R"(.loc 1 9 3
    .loc 2 50 1, function_name $L__info_string0, inlined_at 1 9 3
    .loc 3 70 1, function_name $L__info_string1, inlined_at 2 50 1
    ret;)");
  EXPECT_EQ(module.placeIn(1, module.functions[0].body[0].location)->line, 9);
}

TEST(PtxParser, ReadsInitialisersThatHoldAddresses) {
  const Module module = parse(".global .u64 p[2] = {7, generic(x)+12}; .global .u8 q[] = {0xFF00(f), 3};");
  EXPECT_EQ(module.variables[0].initial[0], std::byte{7});
  EXPECT_EQ(module.variables[0].relocations[0].offset, 8U);
  EXPECT_EQ(module.variables[0].relocations[0].addend, 12);
  EXPECT_EQ(module.variables[1].bytes, 2U);
  EXPECT_EQ(module.variables[1].relocations[0].firstByte, 1U);
}

TEST(PtxParser, NamesTheLineOfAMistake) {
  for (const std::string& body : {std::string("mov.b32 a b;"), std::string("mov.b32 a, 1/0;"), std::string(999, '{'),
                                  "mov.b32 a, " + std::string(999, '(')})
    EXPECT_THAT([&] { withBody(body); }, testing::ThrowsMessage<Error>(HasSubstr("line 2 of the PTX")));
}

TEST(PtxParser, RefusesAFunctionsVariablesOutsideOne) {
  for (const std::string space : {".reg", ".param", ".local"})
    EXPECT_THAT([&] { parse(space + " .b64 a;"); }, testing::ThrowsMessage<Error>(HasSubstr("outside a function")));
}

}  // namespace
}  // namespace gridlens::ptx
