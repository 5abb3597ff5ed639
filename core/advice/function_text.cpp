#include "core/advice/function_text.hpp"

#include <algorithm>

#include "core/base/notation.hpp"
#include "core/base/words.hpp"
#include "core/directives/scope.hpp"

namespace gridlens::advice {
namespace {

constexpr std::size_t kMaxDefinitions = 64;

bool isLaunched(const cuda::Declaration& function, const Launch& launch) {
  std::string_view name = trimmed(std::string_view(launch.kernel).substr(0, launch.kernel.find('<')));
  name.remove_prefix(name.rfind(':') + 1);
  return function.kind == cuda::Declaration::Kind::Kernel && std::ranges::count(function.names, name) != 0;
}

Value tupleValue(const Dim3& tuple) {
  return Tuple{static_cast<std::int64_t>(tuple.x), static_cast<std::int64_t>(tuple.y),
               static_cast<std::int64_t>(tuple.z)};
}

}  // namespace

/// Works out source text with the directives' evaluator, which throws an Error at whatever it does not know.
class FunctionText::Evaluation {
 public:
  Evaluation(const FunctionText& text, std::optional<ThreadId> thread) : m_text(text), m_thread(thread) {}

  Value of(TokenRange range) {
    if (++m_evaluated > kMaxDefinitions) throw Error("too many definitions");
    const std::string spelled = m_text.code().spell(range);
    return evaluate(parseExpression(spelled, &m_text.m_experiment.sourceConstants),
                    {[&](const Expr& name) { return lookUp(name.name, range.begin); }});
  }

 private:
  Value lookUp(const std::string& name, std::size_t before) {
    const Launch& launch = m_text.m_launch;
    if (name == "blockDim") return tupleValue(launch.block);
    if (name == "gridDim") return tupleValue(launch.grid);
    if (name == "threadIdx" && m_thread) return tupleValue(launch.block.indexOf(m_thread->thread));
    if (name == "blockIdx" && m_thread) return tupleValue(launch.grid.indexOf(m_thread->block));
    if (!m_text.isUpdated(name)) {
      if (const auto definition = m_text.definitionOf(name, before)) return of(*definition);
      if (const auto found = m_text.m_parameters.find(name); found != m_text.m_parameters.end()) return found->second;
      if (m_text.m_experiment.sourceConstants.contains(name)) return m_text.m_experiment.valueOf(name);
    }
    throw Error("no fixed value");
  }

  const FunctionText& m_text;
  std::optional<ThreadId> m_thread;
  std::size_t m_evaluated = 0;
};

FunctionText::FunctionText(const cuda::SourceFiles& sources, const cuda::Outline& outline, const Experiment& experiment,
                           const LaunchPlan& plan, const Launch& launch, int line)
    : m_file(sources.files.front()), m_experiment(experiment), m_plan(plan), m_launch(launch) {
  for (const cuda::Declaration* function : cuda::flatten(outline)) {
    if (function->file != 0 || !function->body || function->body->end >= code().size()) continue;
    const bool holdsLine = function->line <= line && line <= lineOf(function->body->end);
    const bool isKernel = isLaunched(*function, launch);
    if (!holdsLine && !isKernel) continue;
    m_body = *function->body;
    m_isKernel = isKernel;
    if (holdsLine) break;
  }
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    if (!isVariable(at)) continue;
    if (code()[at + 1] == "=") m_assignments[code()[at]].push_back(at);
    if (isAmong(code()[at + 1], "++ -- += -= *= /= %= <<= >>= &= |= ^=") || isAmong(code()[at - 1], "++ --"))
      m_stepped.insert(code()[at]);
  }
  for (const Argument& argument : launch.arguments) {
    const bool isInteger = !argument.type.isFloating() && argument.type.scalar != Scalar::Other;
    if (m_isKernel && isInteger && !argument.array && argument.bytes.size() == argument.type.bytes)
      m_parameters[argument.name] = loadCell(argument.type.scalar, argument.bytes.data());
  }
}

TextEdit FunctionText::replace(TokenRange range, std::string replacement) const {
  // The tokens come from a text whose directive lines are empty; the other lines are alike.
  const std::vector<Span> blanked = splitLines(m_file.text);
  const std::vector<Span> written = splitLines(m_plan.source);
  const auto offsetOf = [&](std::size_t token) {
    const std::size_t line = lineOf(token) - 1;
    return code().tokens[token].offset - blanked[line].begin + written[line].begin;
  };
  const std::size_t begin = offsetOf(range.begin);
  const std::size_t end = range.empty() ? begin : offsetOf(range.end - 1) + code()[range.end - 1].size();
  return {{begin, end}, std::move(replacement)};
}

std::optional<std::size_t> FunctionText::arrayNamed(std::size_t token) const {
  const auto argument = std::ranges::find(m_launch.arguments, code()[token], &Argument::name);
  if (m_isKernel && argument != m_launch.arguments.end()) return argument->array;
  std::optional<std::size_t> nearest;
  for (std::size_t index = 0; index < m_plan.arrays.size(); ++index) {
    const Array& array = m_plan.arrays[index];
    if (array.kind == ArrayKind::Buffer || array.name != code()[token] || array.line > lineOf(token)) continue;
    if (!nearest || array.line > m_plan.arrays[*nearest].line) nearest = index;
  }
  return nearest;
}

std::vector<Subscript> FunctionText::subscripts() const {
  std::vector<Subscript> found;
  for (std::size_t at = m_body.begin; at < m_body.end; ++at) {
    const bool declares = code().isName(at - 1) && !isAmong(code()[at - 1], "return else do");
    if (!isVariable(at) || code()[at + 1] != "[" || declares) continue;
    std::size_t end = at + 1;
    while (code()[end] == "[") end = code().after(end);
    found.push_back({at, {at + 2, end - 1}});
  }
  return found;
}

std::vector<Subscript> FunctionText::subscriptsOf(std::optional<std::size_t> array, int line) const {
  std::vector<Subscript> found = subscripts();
  std::erase_if(found, [&](const Subscript& subscript) {
    const auto named = arrayNamed(subscript.name);
    return (named && named != array) || (line != 0 && lineOf(subscript.name) != line);
  });
  return found;
}

std::vector<Comparison> FunctionText::comparisonsBefore(std::size_t token) const {
  constexpr std::string_view kBounds = "&& || ; , ? : = { } return";
  std::vector<Comparison> found;
  for (std::size_t at = m_body.begin; at < token; ++at) {
    if (!isAmong(code()[at], "< <= > >=")) continue;
    std::size_t begin = at;
    for (int depth = 0; begin > m_body.begin; --begin) {
      const std::string_view before = code()[begin - 1];
      depth += isAmong(before, ") ]") - isAmong(before, "( [");
      if (depth < 0 || (depth == 0 && isAmong(before, kBounds))) break;
    }
    std::size_t end = at + 1;
    while (end < m_body.end && !isAmong(code()[end], kBounds) && !isAmong(code()[end], ") ]")) end = code().after(end);
    if (end <= token) found.push_back({{begin, at}, {at + 1, end}});
  }
  return found;
}

std::vector<std::size_t> FunctionText::bracesAround(TokenRange range) const {
  std::vector<std::size_t> braces;
  for (std::size_t at = range.begin; at-- >= m_body.begin;)
    if (code()[at] == "{" && code().closing(at) > range.end) braces.push_back(at);
  return braces;
}

TokenRange FunctionText::statementOf(std::size_t token, std::size_t brace) const {
  TokenRange statement = code().inside(brace);
  for (std::size_t at = statement.begin; at < statement.end; at = code().after(at)) {
    const std::size_t next = code().after(at);
    const bool ends = code()[at] == ";" || (code()[at] == "{" && !isAmong(code()[next], "; ,"));
    if (ends && code()[next] != "else") (next <= token ? statement.begin : statement.end) = next;
  }
  return statement;
}

bool FunctionText::isVariable(std::size_t token) const {
  return code().isName(token) && !isAmong(code()[token - 1], ". ->") && !isAmong(code()[token + 1], "( .");
}

bool FunctionText::isProduct(std::size_t token) const {
  const bool followsValue = code().tokens[token - 1].kind != CppToken::Kind::Punctuation || code()[token - 1] == ")" ||
                            code()[token - 1] == "]";
  return code()[token] == "*" && followsValue && !isAmong(code()[token + 1], ") >");
}

TokenRange FunctionText::expressionAt(std::size_t token) const {
  std::size_t end = token;
  while (end < m_body.end && !isAmong(code()[end], "; , )")) end = code().after(end);
  return {token, end};
}

std::optional<TokenRange> FunctionText::definitionOf(std::size_t token) const {
  return isVariable(token) ? definitionOf(code()[token], token) : std::nullopt;
}

std::optional<TokenRange> FunctionText::definitionOf(std::string_view name, std::size_t before) const {
  const auto found = m_assignments.find(name);
  if (found == m_assignments.end()) return std::nullopt;
  for (auto at = std::ranges::lower_bound(found->second, before); at != found->second.begin();)
    if (const TokenRange value = expressionAt(*--at + 2); value.end <= before) return value;
  return std::nullopt;
}

bool FunctionText::isUpdated(std::string_view name) const {
  const auto found = m_assignments.find(name);
  return m_stepped.contains(name) || (found != m_assignments.end() && found->second.size() > 1);
}

std::vector<TokenRange> FunctionText::feeding(TokenRange range) const {
  std::vector<TokenRange> ranges{range};
  for (std::size_t next = 0; next < ranges.size() && ranges.size() < kMaxDefinitions; ++next) {
    for (std::size_t at = ranges[next].begin; at < ranges[next].end; ++at) {
      const auto definition = definitionOf(at);
      if (definition && std::ranges::count(ranges, definition->begin, &TokenRange::begin) == 0)
        ranges.push_back(*definition);
    }
  }
  return ranges;
}

bool FunctionText::dependsOn(TokenRange range, std::string_view words) const {
  return std::ranges::any_of(feeding(range), [&](TokenRange part) { return code().has(part, words); });
}

bool FunctionText::dependsOnThread(TokenRange range, int axis) const {
  for (const TokenRange part : feeding(range))
    for (std::size_t at = part.begin; at < part.end; ++at)
      if (code()[at] == "threadIdx" && code()[at + 2] == std::string(1, axisName(axis))) return true;
  return false;
}

std::optional<std::int64_t> FunctionText::valueOf(TokenRange range, std::optional<ThreadId> thread) const {
  try {
    return integerOf(Evaluation(*this, thread).of(range), 0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::uint64_t FunctionText::positionOf(ThreadId thread, int axis) const {
  return m_launch.grid.indexOf(thread.block)[axis] * m_launch.block[axis] + m_launch.block.indexOf(thread.thread)[axis];
}

bool FunctionText::isPosition(TokenRange range, int axis) const {
  const ThreadId last{static_cast<std::uint64_t>(m_launch.grid.volume() - 1),
                      static_cast<std::uint32_t>(m_launch.block.volume() - 1)};
  return dependsOnThread(range, axis) && valueOf(range, ThreadId{}) == 0 &&
         valueOf(range, last) == static_cast<std::int64_t>(positionOf(last, axis));
}

std::string FunctionText::nameOf(std::int64_t value) const {
  const auto hasIt = [&](const auto& parameter) { return parameter.second == value; };
  return std::ranges::count_if(m_parameters, hasIt) == 1 ? std::ranges::find_if(m_parameters, hasIt)->first
                                                         : std::to_string(value);
}

}  // namespace gridlens::advice
