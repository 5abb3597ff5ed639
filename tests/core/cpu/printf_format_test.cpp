#include "core/engine/cpu/runtime/printf_format.hpp"

#include <gtest/gtest.h>

namespace gridlens::cpu {
namespace {

template <class Arguments>
std::string formatted(std::string_view format, const Arguments& arguments) {
  return formatPrintf(format, std::as_bytes(std::span(&arguments, 1)), [](std::uint64_t) { return "text"; }).text;
}

TEST(PrintfFormat, ReadsEachArgumentAtItsOwnAlignment) {
  const struct {
    int a = -3;
    double b = 1.5;
    int c = 'x';
    long long d = 1LL << 40;
    std::uint64_t text = 1;
  } arguments;
  EXPECT_EQ(formatted("%4d|%-5.2f|%c|%lld|%.2s|%%", arguments), "  -3|1.50 |x|1099511627776|te|%");
}

TEST(PrintfFormat, SurvivesWhatWouldHarmTheHostsPrintf) {
  EXPECT_EQ(formatted("%d %d %n %zu %", 7), "7 0 %n %zu %");
  EXPECT_EQ(formatted("%2000000000d", 7).size(), 4096);
}

}  // namespace
}  // namespace gridlens::cpu
