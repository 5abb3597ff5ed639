#include "core/queries/explain/python_derivation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/base/words.hpp"
#include "core/model/run.hpp"

namespace gridlens::explaining {
namespace {

using Tokens = PythonReader::Tokens;
using Parts = PythonReader::Parts;
using Terms = std::vector<PythonTerm>;

constexpr std::int64_t kTriesForOne = 400'000;  // Terms worked out, for one access.

/// Tries every choice among the terms.
class Search {
 public:
  Search(Terms& terms, std::function<bool()> fits, std::int64_t& triesLeft)
      : m_terms(terms),
        m_fits(std::move(fits)),
        m_triesLeft(triesLeft),
        m_end(std::max<std::int64_t>(0, triesLeft - kTriesForOne)) {}

  /// If exactly one fits, the terms are left with its values.
  bool findsOne() {
    tryFrom(0);
    if (m_found != 1 || m_triesLeft <= m_end) return false;
    m_terms = m_solution;
    return true;
  }

 private:
  void tryFrom(std::size_t at) {
    for (; at < m_terms.size(); ++at) {
      PythonTerm& term = m_terms[at];
      if (term.parts.empty()) continue;
      --m_triesLeft;
      const auto value = evaluate(term.parts, m_terms);
      if (!value) return;
      term.value = *value;
      if (!term.isChoice) continue;
      for (term.value = 0; term.value < *value && m_found < 2 && --m_triesLeft > m_end; ++term.value) tryFrom(at + 1);
      return;
    }
    if (m_fits() && ++m_found == 1) m_solution = m_terms;
  }

  Terms& m_terms;
  std::function<bool()> m_fits;
  std::int64_t& m_triesLeft;
  std::int64_t m_end;
  int m_found = 0;
  Terms m_solution;
};

/// What stands between the commas in the bracket at `open`.
std::vector<Tokens> listAt(Tokens tokens, std::size_t open) {
  return splitAt(",", tokens.subspan(open + 1, closingBracket(tokens, open) - open - 1));
}

/// A lone variable gives way to its formula.
std::string storyOf(Parts parts, const Terms& terms) {
  while (parts.size() == 1 && !terms[*parts[0].term].isChoice && terms[*parts[0].term].parts.size() > 1)
    parts = terms[*parts[0].term].parts;
  return equationOf(parts, terms) + clausesOf(parts, terms);
}

/// Where a Numba array, or the view of it that the kernel was given, has its elements.
struct View {
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  // In bytes.
  std::int64_t start = 0;
};

std::optional<View> viewNamed(const std::string& name, const PythonFunction& function, std::size_t number,
                              const Array& array) {
  const Launch& launch = *function.launch;
  View view;
  if (array.isShared()) {
    if (name != array.name) return std::nullopt;
    view.shape.assign(array.shape.begin(), array.shape.end());
    view.strides.assign(view.shape.size(), array.type.bytes);
    for (std::size_t axis = view.shape.size(); axis-- > 1;)
      view.strides[axis - 1] = view.strides[axis] * view.shape[axis];
    return view;
  }
  const auto pointer = std::ranges::find(launch.arguments, name, &Argument::name);
  if (!function.isKernel || pointer == launch.arguments.end() || pointer->array != number) return std::nullopt;
  view.start = pointer->byteOffset;
  while (const auto size = integerArgument(launch, fmt::format("{}.shape[{}]", name, view.shape.size()))) {
    view.strides.push_back(integerArgument(launch, fmt::format("{}.strides[{}]", name, view.shape.size())).value_or(0));
    view.shape.push_back(*size);
  }
  return view;
}

/// The mask among the arguments of tl.load, tl.store or an atomic.
Tokens maskOf(std::string_view function, const std::vector<Tokens>& arguments) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const bool isNamed = arguments[at].size() > 2 && arguments[at][1].text == "=";
    if (isNamed && arguments[at][0].text == "mask") return arguments[at].subspan(2);
    if (!isNamed && at == (function == "load" ? 1 : 2) && function != "atomic_cas") return arguments[at];
  }
  return {};
}

bool callsMemory(Tokens tokens, std::size_t open) {
  const std::string_view function = tokens[open - 1].text;
  return tokens[open].text == "(" && (function == "load" || function == "store" || function.starts_with("atomic_"));
}

/// One thread's access to one element, and the statement that made it.
class Site {
 public:
  Site(const PythonFunction& function, std::size_t statement, ThreadId thread, std::size_t number, Array array,
       std::int64_t element, std::int64_t& triesLeft)
      : m_function(function),
        m_statement(statement),
        m_thread(thread),
        m_number(number),
        m_array(std::move(array)),
        m_element(element),
        m_triesLeft(triesLeft) {}

  std::optional<std::string> story() {
    const Tokens tokens = m_function.body[m_statement].tokens;
    for (std::size_t open = 1; open < tokens.size(); ++open) {
      std::optional<std::string> found;
      if (m_function.launch->language == Language::Triton) {
        if (callsMemory(tokens, open)) found = ofPointer(tokens[open - 1].text, listAt(tokens, open));
      } else if (tokens[open].text == "[") {
        found = ofSubscript(std::string(tokens[open - 1].text), listAt(tokens, open));
      } else if (open > 2 && tokens[open].text == "(" && tokens[open - 3].text == "atomic") {
        found = ofAtomic(listAt(tokens, open));
      }
      if (found) return found;
    }
    return m_withoutFormula;
  }

 private:
  std::optional<std::string> ofPointer(std::string_view function, const std::vector<Tokens>& arguments) {
    if (arguments.empty()) return std::nullopt;
    PythonReader reader(m_function, m_thread);
    const auto offset = reader.read(arguments[0], m_statement);
    if (!offset || reader.pointee != m_number) return std::nullopt;
    Terms terms = reader.terms;
    const auto mask = reader.read(maskOf(function, arguments), m_statement);
    // A mask with choices of its own would make every answer come several times.
    const bool tests =
        mask && std::ranges::none_of(std::span(reader.terms).subspan(terms.size()), &PythonTerm::isChoice);
    if (tests) terms = reader.terms;
    const auto fits = [&] { return evaluate(*offset, terms) == m_element && (!tests || evaluate(*mask, terms) != 0); };
    return Search(terms, fits, m_triesLeft).findsOne() ? std::optional(storyOf(*offset, terms)) : std::nullopt;
  }

  std::optional<std::string> ofAtomic(const std::vector<Tokens>& arguments) {
    if (arguments.size() < 3 || arguments[1].empty()) return std::nullopt;
    const bool isTuple = arguments[1][0].text == "(" && closingBracket(arguments[1], 0) + 1 == arguments[1].size();
    return ofSubscript(textOf(arguments[0]), isTuple ? listAt(arguments[1], 0) : std::vector{arguments[1]});
  }

  std::optional<std::string> ofSubscript(const std::string& name, const std::vector<Tokens>& subscripts) {
    const auto view = viewNamed(name, m_function, m_number, m_array);
    if (!view || view->shape.size() != subscripts.size() || subscripts.empty()) return std::nullopt;
    PythonReader reader(m_function, m_thread);
    std::vector<Parts> axes;
    for (const Tokens subscript : subscripts) {
      const auto parts = reader.read(subscript, m_statement);
      if (!parts) {
        tellWithoutFormula(name, subscripts);
        return std::nullopt;
      }
      axes.push_back(*parts);
    }
    const auto fits = [&] {
      auto byte = static_cast<std::uint64_t>(view->start);
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const auto index = evaluate(axes[axis], reader.terms);
        if (!index) return false;
        byte += static_cast<std::uint64_t>(*index < 0 ? *index + view->shape[axis] : *index) * view->strides[axis];
      }
      return byte == static_cast<std::uint64_t>(m_element) * m_array.type.bytes;
    };
    if (!Search(reader.terms, fits, m_triesLeft).findsOne()) return std::nullopt;
    if (axes.size() == 1 && evaluate(axes[0], reader.terms) == m_element) return storyOf(axes[0], reader.terms);
    return subscriptStory(name, axes, reader.terms);
  }

  static std::string subscriptStory(const std::string& name, const std::vector<Parts>& axes, const Terms& terms) {
    Parts all;
    std::string results;
    for (const Parts& axis : axes) {
      if (!all.empty()) all.push_back({", "});
      all.insert(all.end(), axis.begin(), axis.end());
      results += fmt::format("{}{}", results.empty() ? "" : ", ", evaluate(axis, terms).value_or(0));
    }
    std::vector<std::string> steps;
    for (const std::string& inside : {namesOf(all), valuesOf(all, terms), results})
      steps.push_back(fmt::format("{}[{}]", name, inside));
    const auto repeats = std::ranges::unique(steps);
    steps.erase(repeats.begin(), repeats.end());
    std::string story = steps[0];
    for (std::size_t step = 1; step < steps.size(); ++step) story += " = " + steps[step];
    return story + clausesOf(all, terms);
  }

  /// An index that comes from data. With two such on a line, there is no telling which it was.
  void tellWithoutFormula(const std::string& name, const std::vector<Tokens>& subscripts) {
    std::string written;
    for (const Tokens subscript : subscripts) appendListed(written, textOf(subscript));
    const std::string story = fmt::format("{}[{}] = {}", name, written, m_array.subscript(m_element));
    m_withoutFormula = m_withoutFormula.value_or(story) == story ? story : std::to_string(m_element);
  }

  const PythonFunction& m_function;
  std::size_t m_statement;
  ThreadId m_thread;
  std::size_t m_number;
  Array m_array;
  std::int64_t m_element;
  std::int64_t& m_triesLeft;
  std::optional<std::string> m_withoutFormula;
};

/// The `if` at this statement, if it surely sends the thread past the rest of the kernel.
std::optional<std::string> failedTest(const PythonFunction& function, std::size_t at, ThreadId thread) {
  const auto& body = function.body;
  if (body[at].keyword() != "if" || at + 1 == body.size()) return std::nullopt;
  const bool returns = body[at + 1].keyword() == "return";
  PythonReader reader(function, thread);
  const auto test = reader.read(Tokens(body[at].tokens).subspan(1), at);
  if (!test) return std::nullopt;
  const auto fits = [&] {
    const auto value = evaluate(*test, reader.terms);
    return value && (*value != 0) == returns;
  };
  std::int64_t tries = kTriesForOne;
  if (std::ranges::any_of(reader.terms, &PythonTerm::isChoice) || !Search(reader.terms, fits, tries).findsOne())
    return std::nullopt;
  return fmt::format("{} is {}: {}{}", namesOf(*test), returns ? "True" : "False", valuesOf(*test, reader.terms),
                     clausesOf(*test, reader.terms));
}

/// Every thread takes part in a load of a tile, so an idle one was masked.
std::optional<std::string> failedMask(Tokens tokens) {
  for (std::size_t open = 1; open < tokens.size(); ++open) {
    if (!callsMemory(tokens, open) || tokens[open - 1].text != "load") continue;
    if (const Tokens mask = maskOf("load", listAt(tokens, open)); !mask.empty())
      return fmt::format("mask={} is False for all of this thread's part of the tile", textOf(mask));
  }
  return std::nullopt;
}

}  // namespace

PythonDerivation::PythonDerivation(const LaunchPlan& plan)
    : m_plan(plan), m_statements(splitPythonStatements(plan.source)) {}

PythonFunction PythonDerivation::functionAt(std::size_t header, std::size_t launch) const {
  const PythonStatement& def = m_statements[header];
  const auto rest = std::span(m_statements).subspan(header + 1);
  const auto end = std::ranges::find_if(rest, [&](const PythonStatement& each) { return each.indent <= def.indent; });
  const bool isKernel = def.tokens.size() > 1 && def.tokens[1].text == m_plan.launches[launch].kernel;
  return {{rest.begin(), end}, &m_plan.launches[launch], isKernel};
}

std::string PythonDerivation::index(std::size_t launch, ThreadId thread, int line, std::size_t array,
                                    std::int64_t element) {
  for (std::size_t header = m_statements.size(); header-- > 0;) {
    if (m_statements[header].keyword() != "def" || m_statements[header].tokens[0].line > line) continue;
    const PythonFunction function = functionAt(header, launch);
    for (std::size_t at = 0; at < function.body.size(); ++at) {
      const Tokens tokens = function.body[at].tokens;
      if (line < tokens.front().line || line > tokens.back().line) continue;
      Site site(function, at, thread, array, arrayInLaunch(m_plan, array, launch), element, m_triesLeft);
      if (const auto story = site.story()) return *story;
    }
  }
  return std::to_string(element);
}

std::optional<FailedGuard> PythonDerivation::refusal(std::size_t launch, ThreadId thread) const {
  const auto returns = [](const PythonStatement& statement) { return statement.keyword() == "return"; };
  for (std::size_t header = 0; header < m_statements.size(); ++header) {
    if (m_statements[header].keyword() != "def") continue;
    const PythonFunction function = functionAt(header, launch);
    // After a `return` or in a branch, there is no telling whether the thread came that far.
    for (std::size_t at = 0; function.isKernel && at < function.body.size() && !returns(function.body[at]); ++at) {
      const PythonStatement& statement = function.body[at];
      if (statement.indent > function.body[0].indent) continue;
      auto text = failedTest(function, at, thread);
      if (!text && m_plan.language == Language::Triton) text = failedMask(statement.tokens);
      if (text) return FailedGuard{launch, statement.tokens[0].line, *text};
      if (at + 1 < function.body.size() && returns(function.body[at + 1])) ++at;
    }
  }
  return std::nullopt;
}

}  // namespace gridlens::explaining
