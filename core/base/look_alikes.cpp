#include "core/base/look_alikes.hpp"

#include <algorithm>
#include <array>

namespace gridlens {
namespace {

struct Row {
  std::string_view character;
  std::string_view code;  // Python names an invisible character by this alone.
  std::string_view description;
};

constexpr std::string_view kDoubleQuote = "a curly quote; type a straight one (\")";
constexpr std::string_view kSingleQuote = "a curly quote; type a straight one (')";
constexpr std::string_view kFixedSpace = "a non-breaking space; type an ordinary space";
constexpr std::string_view kOddSpace = "a typographic space; type an ordinary space";
constexpr std::string_view kNoSpace = "a zero-width space; delete it";
constexpr std::string_view kDash = "a dash; type a minus (-), or two";

constexpr auto kRows = std::to_array<Row>({
    {"\u201C", "U+201C", kDoubleQuote},
    {"\u201D", "U+201D", kDoubleQuote},
    {"\u201E", "U+201E", kDoubleQuote},
    {"\u2018", "U+2018", kSingleQuote},
    {"\u2019", "U+2019", kSingleQuote},
    {"\u00A0", "U+00A0", kFixedSpace},
    {"\u202F", "U+202F", kFixedSpace},
    {"\u2002", "U+2002", kOddSpace},
    {"\u2003", "U+2003", kOddSpace},
    {"\u2009", "U+2009", kOddSpace},
    {"\u3000", "U+3000", kOddSpace},
    {"\u200B", "U+200B", kNoSpace},
    {"\uFEFF", "U+FEFF", kNoSpace},
    {"\u00AD", "U+00AD", "a soft hyphen; delete it"},
    {"\u2013", "U+2013", kDash},
    {"\u2014", "U+2014", kDash},
    {"\u2010", "U+2010", kDash},
    {"\u2011", "U+2011", kDash},
    {"\u2212", "U+2212", "a typographic minus; type a plain one (-)"},
    {"\u2217", "U+2217", "a typographic asterisk; type a plain one (*)"},
    {"\u00D7", "U+00D7", "a multiplication sign; type * to multiply, or a comma between axes"},
    {"\u2264", "U+2264", "a mathematical sign; type <="},
    {"\u2265", "U+2265", "a mathematical sign; type >="},
    {"\u2260", "U+2260", "a mathematical sign; type !="},
    {"\u00AB", "U+00AB", "an angle quote; type << or a straight quote"},
    {"\u00BB", "U+00BB", "an angle quote; type >> or a straight quote"},
    {"\uFF1B", "U+FF1B", "a full-width semicolon; type a plain one (;)"},
    {"\uFF0C", "U+FF0C", "a full-width comma; type a plain one (,)"},
    {"\uFF08", "U+FF08", "a full-width parenthesis; type a plain one"},
    {"\uFF09", "U+FF09", "a full-width parenthesis; type a plain one"},
});

}  // namespace

std::optional<LookAlike> findLookAlike(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xC0) != 0xC0) continue;
    for (const Row& row : kRows)
      if (text.substr(at).starts_with(row.character)) return LookAlike{at, std::string(row.description)};
  }
  return std::nullopt;
}

std::string withLookAlikeNamed(const std::string& message) {
  const auto holds = [&](std::string_view part) { return message.find(part) != std::string::npos; };
  if (!holds("extended character ") && !holds("invalid character ") && !holds("invalid non-printable character "))
    return message;
  const auto* row =
      std::ranges::find_if(kRows, [&](const Row& each) { return holds(each.character) || holds(each.code); });
  return row == kRows.end() ? message : findLookAlike(row->character)->message();
}

}  // namespace gridlens
