#include "core/advice/fix/guards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/advice/fix/launch_text.hpp"
#include "core/base/tiling.hpp"
#include "core/base/words.hpp"

namespace gridlens::advice {
namespace {

using Bounds = std::array<std::optional<Quantity>, 3>;

/// The name in `int i = blockIdx.x * blockDim.x + threadIdx.x`, however that is spelled.
std::optional<std::size_t> positionVariable(const FunctionText& text, int axis) {
  const cuda::Code& code = text.code();
  std::optional<std::size_t> best;
  int bestScore = 0;
  for (std::size_t at = text.body().begin; at < text.body().end; ++at) {
    if (code[at + 1] != "=" || !text.isVariable(at)) continue;
    const TokenRange value = text.expressionAt(at + 2);
    const bool isOfOneAxis = text.dependsOnThread(value, axis) && !text.dependsOnThread(value, (axis + 1) % 3) &&
                             !text.dependsOnThread(value, (axis + 2) % 3) && !text.dependsOn(value, "[");
    const int score = !isOfOneAxis ? 0 : 2 * text.dependsOn(value, "blockIdx") + text.isPosition(value, axis);
    if (score > bestScore) best = at;
    bestScore = std::max(bestScore, score);
  }
  return best;
}

std::vector<Bounds> readingsOfExtent(const Suspect& suspect) {
  const Dim3& block = suspect.launch.block;
  const Dim3 reach = Tiling{{}, block, suspect.launch.grid}.reach();
  std::vector<Bounds> readings{{coveredBy(suspect, 0), coveredBy(suspect, 1), coveredBy(suspect, 2)}};
  for (const std::size_t array : suspect.faultyBuffers()) {
    for (const std::vector<Quantity>& extent : suspect.quantities.extentsOf(array, suspect.rank()))
      std::ranges::copy(extent, readings.emplace_back().begin());
  }
  // With a grid of plain numbers, a parameter that ends within the last block.
  Bounds& fitting = readings.emplace_back();
  for (const auto& [name, quantity] : suspect.quantities.parameters()) {
    for (int axis = 0; axis < 3; ++axis) {
      if (fitting[axis] || std::cmp_greater(quantity.value, reach[axis]) ||
          std::cmp_less_equal(quantity.value, reach[axis] - block[axis]))
        continue;
      fitting[axis] = quantity;
      break;
    }
  }
  return readings;
}

std::vector<TokenRange> splitAt(const cuda::Code& code, TokenRange range, std::string_view sign) {
  std::vector<TokenRange> parts{{range.begin, range.end}};
  for (std::size_t at = range.begin; at < range.end; at = code.after(at)) {
    if (code[at] != sign) continue;
    parts.back().end = at;
    parts.push_back({at + 1, range.end});
  }
  return parts;
}

TokenRange withoutBrackets(const cuda::Code& code, TokenRange range) {
  if (code[range.begin] != "(") return range;
  const std::size_t next = code.after(range.begin);
  if (next == range.end) return withoutBrackets(code, code.inside(range.begin));
  const bool isCast = cuda::isTypeWord(code[range.begin + 1]) || code[range.begin + 1].ends_with("_t");
  return isCast ? withoutBrackets(code, {next, range.end}) : range;
}

/// Reads subscripts as `row * pitch + column`.
class SubscriptReader {
 public:
  explicit SubscriptReader(const Suspect& suspect) : m_suspect(suspect), m_text(suspect.kernel) {}

  /// `axes` has x first. Nothing if the index is not written in these axes.
  std::optional<std::vector<Limit>> limitsOf(TokenRange index, std::span<const Quantity> axes) const {
    const cuda::Code& code = m_text.code();
    index = withoutBrackets(code, index);
    if (axes.size() == 1) return limitOf({index}, axes.front());
    if (const auto definition = index.size() == 1 ? m_text.definitionOf(index.begin) : std::nullopt)
      return limitsOf(*definition, axes);
    const auto pitch = m_suspect.quantities.inKernel(axes.front());
    std::vector<TokenRange> terms = splitAt(code, index, "+");
    for (auto term = terms.begin(); term != terms.end(); ++term) {
      const std::vector<TokenRange> factors = splitAt(code, *term, "*");
      for (std::size_t side = 0; side < 2 && factors.size() == 2 && terms.size() > 1; ++side) {
        const std::string factor = code.spell(withoutBrackets(code, factors[side]));
        const bool isPitch =
            factor == pitch || (axes.front().isFixed() && m_text.valueOf(factors[side]) == axes.front().value);
        const auto rows = isPitch ? limitsOf(factors[1 - side], axes.subspan(1)) : std::nullopt;
        if (!rows) continue;
        terms.erase(term);
        std::vector<Limit> limits = *rows;
        std::ranges::move(limitOf(terms, axes.front()), std::back_inserter(limits));
        return limits;
      }
    }
    return std::nullopt;
  }

 private:
  /// A call or a macro that cannot be worked out may hide the thread's number. A loop's counter does not.
  bool mayFollowThread(TokenRange term) const {
    const auto isUsed = [&](const auto& macro) { return m_text.dependsOn(term, macro.first); };
    return m_text.dependsOn(term, "threadIdx") ||
           (!m_text.valueOf(term) &&
            (m_text.dependsOn(term, "(") || std::ranges::any_of(m_suspect.sources.macros, isUsed)));
  }

  std::vector<Limit> limitOf(const std::vector<TokenRange>& terms, const Quantity& bound) const {
    std::vector<std::string> words;
    bool varies = false;
    for (const TokenRange term : terms) {
      const bool isLoose = m_text.code().has(term, "? & | ^ < > <= >= == != , =");
      words.push_back(isLoose ? asFactor(m_text.code().spell(term)) : m_text.code().spell(term));
      varies = varies || mayFollowThread(term);
      if (m_text.dependsOn(term, "[") || m_text.code().has(term, "++ --")) return {};
    }
    if (!varies) return {};
    return {{joined(words, " + "), bound, terms.back().end - 1}};
  }

  const Suspect& m_suspect;
  const FunctionText& m_text;
};

const cuda::Declaration* declarationOf(const Suspect& suspect) {
  for (const cuda::Declaration* function : cuda::flatten(suspect.outline))
    if (function->file == 0 && function->body && function->body->begin == suspect.kernel.body().begin) return function;
  return nullptr;
}

}  // namespace

std::vector<AxisLimits> positionLimits(const Suspect& suspect) {
  const FunctionText& text = suspect.kernel;
  const std::array variables{positionVariable(text, 0), positionVariable(text, 1), positionVariable(text, 2)};
  const ThreadId last{static_cast<std::uint64_t>(suspect.launch.grid.volume() - 1),
                      static_cast<std::uint32_t>(suspect.launch.block.volume() - 1)};
  std::vector<AxisLimits> readings;
  for (const Bounds& bounds : readingsOfExtent(suspect)) {
    AxisLimits limits;
    bool covers = true;
    for (int axis = 0; axis < 3; ++axis) {
      if (!bounds[axis] || !variables[axis]) continue;
      const auto reach = static_cast<std::int64_t>(text.positionOf(last, axis)) + 1;
      covers = covers && bounds[axis]->value <= reach;
      if (!bounds[axis]->isFixed() || bounds[axis]->value != reach)
        limits[axis] = {std::string(text.code()[*variables[axis]]), *bounds[axis], *variables[axis]};
    }
    if (covers) readings.push_back(limits);
  }
  return readings;
}

std::vector<Limit> subscriptLimits(const Suspect& suspect, const Subscript& access) {
  const auto array = suspect.kernel.arrayNamed(access.name);
  const auto& arguments = suspect.launch.arguments;
  const auto pointer = std::ranges::find(arguments, suspect.kernel.code()[access.name], &Argument::name);
  if (!array || pointer == arguments.end() || pointer->byteOffset != 0 ||
      pointer->type.bytes != suspect.run.plan->arrays[*array].type.bytes)
    return {};
  const SubscriptReader reader(suspect);
  for (const std::size_t rank : {3, 2, 1}) {
    for (const std::vector<Quantity>& axes : suspect.quantities.extentsOf(*array, rank))
      if (const auto limits = reader.limitsOf(access.index, axes)) return *limits;
  }
  return {};
}

bool isTested(const Suspect& suspect, const std::string& index, std::size_t token) {
  const FunctionText& text = suspect.kernel;
  std::vector<TokenRange> tests;
  for (const TokenRange test : suspect.statements.testsBefore(token))
    std::ranges::copy(text.feeding(test), std::back_inserter(tests));
  const auto compares = [&](TokenRange side, TokenRange other) {
    return text.code().spell(withoutBrackets(text.code(), side)) == index && text.valueOf(other) != 0;
  };
  return std::ranges::any_of(text.comparisonsBefore(token), [&](const Comparison& test) {
    return (compares(test.left, test.right) || compares(test.right, test.left)) &&
           std::ranges::any_of(tests, [&](TokenRange range) { return range.holds(test.sign()); });
  });
}

std::string BoundSpeller::condition(const std::vector<Limit>& limits, bool turnsAway) {
  std::vector<std::string> tests;
  for (const Limit& limit : limits) {
    std::string test = fmt::format("{} {} {}", limit.index, turnsAway ? ">=" : "<", spell(limit.bound));
    if (std::ranges::count(tests, test) == 0) tests.push_back(std::move(test));
  }
  return joined(tests, turnsAway ? " || " : " && ");
}

std::string BoundSpeller::spell(const Quantity& bound) {
  if (const auto words = m_suspect.quantities.inKernel(bound)) return *words;
  for (const Parameter& added : m_added)
    if (added.quantity.equals(bound)) return added.name;
  const cuda::Code& code = m_suspect.kernel.code();
  const cuda::Code words{tokenizeCpp(bound.words)};
  const cuda::Declaration* kernel = declarationOf(m_suspect);
  std::string name = words.size() == 1 && words.isName(0) ? bound.words : "count";
  while ((kernel != nullptr && code.has(kernel->tokens, name)) ||
         std::ranges::count(m_added, name, &Parameter::name) != 0)
    name += "Limit";
  return m_added.emplace_back(Parameter{name, bound}).name;
}

Proposal BoundSpeller::complete(Proposal proposal) const {
  if (m_added.empty() || proposal.edits.empty()) return proposal;
  const cuda::Code& code = m_suspect.kernel.code();
  const cuda::Declaration* kernel = declarationOf(m_suspect);
  // A prototype or a launch in host code would no longer build.
  if (kernel == nullptr || !kernel->parameters || kernel->parameters->empty() || !m_suspect.canEditLaunch() ||
      std::ranges::count(code.tokens, kernel->names.front(), &CppToken::text) != 1)
    return {};
  std::string parameters;
  std::string arguments;
  std::vector<std::string> names;
  for (const auto& [name, quantity] : m_added) {
    parameters += fmt::format(", {} {}", quantity.value > std::numeric_limits<int>::max() ? "size_t" : "int", name);
    arguments += ", " + quantity.words;
    names.push_back(name);
  }
  const std::size_t end = m_suspect.kernel.replace(*kernel->parameters, {}).span.end;
  proposal.edits.push_back({{end, end}, parameters});
  const auto& launches = m_suspect.experiment.directives.launches;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    if (m_suspect.run.plan->launches[index].entry != m_suspect.launch.entry) continue;
    const std::size_t last = launches[index].arguments.back().span.end;
    proposal.edits.push_back({{last, last}, arguments});
  }
  proposal.words += fmt::format(", and pass {} to the kernel", joined(names, " and "));
  return proposal;
}

}  // namespace gridlens::advice
