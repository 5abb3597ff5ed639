#include "core/directives/grading_directives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/base/words.hpp"
#include "core/directives/goals.hpp"
#include "core/directives/parser.hpp"

namespace gridlens {
namespace {

constexpr std::string_view kCaseForm = R"(a case is written: case "its name" 2: n = 1000)";

std::string readQuoted(Parser& parser) {
  const Parser::Token token = parser.take();
  if (token.kind != CppToken::Kind::String || token.text.size() < 2 || token.text.front() != token.text.back())
    throw ExpressionError(std::string(kCaseForm), token.span.begin);
  std::string text;
  for (std::size_t at = 1; at + 1 < token.text.size(); ++at) text += token.text[token.text[at] == '\\' ? ++at : at];
  return text;
}

double readPoints(Parser& parser) {
  constexpr double kMostPoints = 1e6;
  const Parser::Token token = parser.peek();
  if (token.kind != CppToken::Kind::Number) parser.failExpecting("the case's points, a number from 0");
  const Value value = parseExpression(parser.take().text).value;
  const double points = std::holds_alternative<double>(value) ? std::get<double>(value)
                                                              : static_cast<double>(std::get<std::int64_t>(value));
  if (points < 0 || points > kMostPoints)
    throw ExpressionError("a case has at most a million points", token.span.begin);
  return points;
}

void readCondition(Parser& parser, CaseDirective& result) {
  const std::size_t begin = parser.peek().span.begin;
  if (isAmong(parser.peek(1).text, "<= >= < >")) {
    readGoal(parser);
    result.goals.push_back(result.textOf({begin, parser.position()}));
    return;
  }
  std::string name = parser.expectName("a constant's name or a goal");
  parser.expect("=", fmt::format("and a value for '{}'", name));
  if (name == "arguments" && parser.peek().kind == CppToken::Kind::String) {
    std::istringstream words(readQuoted(parser));
    for (std::string word; words >> word;) result.arguments.push_back(word);
    return;
  }
  if (std::ranges::count(result.constants, name, &CaseDirective::Constant::name) > 0)
    throw ExpressionError(fmt::format("this case sets '{}' twice", name), begin);
  result.constants.push_back({std::move(name), result.textOf(parser.expression().span)});
}

CaseDirective readCase(Parser& parser, const DirectiveLine& line) {
  CaseDirective result{line};
  result.isHidden = parser.accept("hidden");
  parser.take();
  result.name = readQuoted(parser);
  result.points = readPoints(parser);
  if (!parser.accept(":") || parser.atEnd()) return result;
  readCondition(parser, result);
  while (parser.accept(",")) readCondition(parser, result);
  return result;
}

ExerciseDirective readExercise(Parser& parser, const DirectiveLine& line) {
  ExerciseDirective result{line};
  parser.take();
  for (bool hasMore = true; hasMore; hasMore = parser.accept(","))
    result.names.push_back(parser.expectName("a function's name, or 'launch'"));
  return result;
}

}  // namespace

FindingKind readFindingKind(Parser& parser) {
  const std::size_t begin = parser.peek().span.begin;
  std::string name = parser.expectName("a kind of finding");
  while (parser.accept("-")) name += "-" + parser.expectName("a kind of finding");
  if (const auto kind = findingKindNamed(name)) return *kind;
  std::string kinds;
  for (const FindingKind each : findingKinds()) appendListed(kinds, toString(each));
  throw ExpressionError(fmt::format("'{}' is not a kind of finding; the kinds are {}", name, kinds), begin);
}

bool readGradingDirective(Parser& parser, const DirectiveLine& line, GradingDirectives& into) {
  const std::string_view first = parser.peek().text;
  const Parser::Token second = parser.peek(1);
  const bool isNamed = second.kind == CppToken::Kind::Identifier;
  if ((first == "case" && second.text != "=") || (first == "hidden" && second.text == "case")) {
    into.cases.push_back(readCase(parser, line));
  } else if (first == "exercise" && isNamed) {
    into.exercises.push_back(readExercise(parser, line));
  } else if (first == "forbid" && isNamed) {
    parser.take();
    into.forbidden.push_back({line, readFindingKind(parser)});
  } else if (isAmong(first, "begin end") && second.text == "hidden") {
    into.hidings.push_back({line, parser.take().text == "begin"});
    parser.take();
  } else {
    return false;
  }
  return true;
}

}  // namespace gridlens
