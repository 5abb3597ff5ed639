#include "core/directives/goals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/directives/directives.hpp"
#include "core/directives/parser.hpp"

namespace gridlens {
namespace {

// In the order of Goal::Measure.
constexpr auto kMeasures = std::to_array<std::string_view>({"sectors", "wavefronts", "idle", "occupancy", "divergent"});

}  // namespace

bool isGoal(const Parser& parser) {
  const std::string_view relation = parser.peek(2).text;
  return parser.peek().text == "expect" && parser.peek(1).kind == CppToken::Kind::Identifier &&
         (relation == "<=" || relation == ">=");
}

Goal readGoal(Parser& parser) {
  const Parser::Token name = parser.take();
  const auto* const known = std::ranges::find(kMeasures, name.text);
  if (known == kMeasures.end())
    throw ExpressionError(
        "only sectors, wavefronts, idle, divergent and occupancy have bounds; a buffer is expected with '='",
        name.span.begin);
  Goal goal{static_cast<Goal::Measure>(known - kMeasures.begin())};
  parser.expect(goal.measure == Goal::Measure::Occupancy ? ">=" : "<=", fmt::format("after '{}'", name.text));

  const Parser::Token number = parser.peek();
  const char* const end = number.text.data() + number.text.size();
  if (number.kind != CppToken::Kind::Number ||
      std::from_chars(std::to_address(number.text.begin()), end, goal.bound).ptr != end)
    parser.failExpecting("a plain number");
  parser.take();
  if (goal.measure != Goal::Measure::Sectors && goal.measure != Goal::Measure::Wavefronts) {
    if (parser.accept("%")) goal.bound /= 100;
    if (goal.bound > 1) throw ExpressionError("a share is at most 1, or 100%", number.span.begin);
  }
  return goal;
}

std::vector<Goal> goalsIn(std::string_view text) {
  std::vector<Goal> goals;
  if (text.find("expect") == std::string_view::npos) return goals;
  const std::string blanked = blankDirectives(text);
  const std::vector<Span> lines = splitLines(text);
  const std::vector<Span> blankedLines = splitLines(blanked);
  for (std::size_t each = 0; each < std::min(lines.size(), blankedLines.size()); ++each) {
    std::string_view line = lines[each].in(text);
    if (line == blankedLines[each].in(blanked)) continue;
    line = trimmed(line.substr(line.find('@') + 1));
    if (!line.starts_with("expect")) continue;
    // A goal holds none of these, and the rest of another expectation may be in another language.
    Parser parser(line.substr(0, line.find_first_of("#;/\"'([{")));
    if (isGoal(parser) && parser.accept("expect"))
      goals.emplace_back(readGoal(parser)).line = static_cast<int>(each + 1);
  }
  return goals;
}

}  // namespace gridlens
