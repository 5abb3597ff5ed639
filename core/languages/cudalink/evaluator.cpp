#include "core/languages/cudalink/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <span>
#include <utility>

#include "core/base/limits.hpp"
#include "core/base/words.hpp"
#include "core/languages/cudalink/builtins.hpp"
#include "core/languages/cudalink/parser.hpp"

namespace gridlens::cudalink {
namespace {

constexpr std::uint64_t kMaxWork = 200'000'000;  // In list elements handled.
constexpr std::uint64_t kWorkOfCall = 10;

/// They decide when and how often their arguments are evaluated, so passing over them would launch the wrong things.
constexpr std::string_view kRefused =
    "Manipulate Dynamic Animate NestWhile Fold FoldList FixedPoint Which Switch Sum Scan MapThread Outer "
    "ParallelTable ReplaceAll AppendTo Return Break Continue Hold Plot";

bool isPending(const Term& term) { return term.name() == "$Pending"; }

Term known(Term term) {
  if (isPending(term)) throw ResultNeeded();
  return term;
}

Term null() { return symbol("Null"); }

/// Refuses a list that is too large before all of it has been computed.
struct GrowingList {
  Terms terms;
  std::uint64_t leaves = 0;

  void add(Term term) {
    checkLeaves(leaves += term.leaves());
    terms.push_back(std::move(term));
  }
};

class Evaluator {
 public:
  Evaluator(const Source& source, const Link& link, std::string& output, std::stop_token stop,
            const LineListener& listener)
      : m_source(source), m_link(link), m_output(output), m_listener(listener), m_stop(std::move(stop)) {
    m_variables["Pi"] = {{std::numbers::pi}};
    for (const std::string& setting : source.settings) {
      const std::size_t equals = setting.find('=');
      const auto parsed = parseSnippet(equals == std::string::npos ? "" : setting.substr(equals + 1), "--set");
      if (parsed.size() != 1) throw Error(fmt::format("--set takes NAME=VALUE, not '{}'", setting), source.file);
      m_settings[std::string(trimmed(setting.substr(0, equals)))] = parsed.front().term;
    }
  }

  void run() {
    for (const Statement& statement : parseSnippet(m_source.text, m_source.file)) {
      m_usesResult = false;
      m_line = statement.line;
      const Term value = placed(statement.term);
      m_variables["%"] = {value, m_usesResult};
      if (m_usesResult && !statement.isSilent && value.name() != "Null") print({value});
    }
    if (!m_settings.empty())
      throw Error(fmt::format("--set: the snippet assigns nothing to '{}'", m_settings.begin()->first), m_source.file);
  }

 private:
  struct Variable {
    Term value;
    bool isResult = false;
    bool isDelayed = false;
  };

  /// Gives names other values while it lives.
  class Scope {
   public:
    explicit Scope(Evaluator& owner) : m_variables(owner.m_variables) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      for (auto& [name, hidden] : m_hidden) {
        m_variables.erase(name);
        m_variables.insert(std::move(hidden));
      }
    }

    void bind(std::string_view name, Term value) {
      const std::string key(name);
      if (!m_hidden.contains(key)) m_hidden[key] = m_variables.extract(key);
      m_variables[key] = {std::move(value)};
    }

   private:
    using Variables = std::map<std::string, Variable, std::less<>>;
    Variables& m_variables;
    std::map<std::string, Variables::node_type> m_hidden;
  };

  /// An error is put on the line of the innermost call.
  Term placed(const Term& term) try { return evaluate(term); } catch (const Error& error) {
    if (!error.diagnostics().front().file.empty() || error.diagnostics().front().line > 0) throw;
    throw Error(error.diagnostics().front().message, m_source.file, m_line);
  }

  void print(const Terms& line) {
    if (m_output.size() > limits().hostOutputBytes()) return;
    if (m_listener) m_listener(line);
    for (const Term& term : line) m_output += toString(term);
    m_output += '\n';
    cutOutput(m_output, limits().hostOutputBytes());
  }

  void charge(std::uint64_t work) {
    throwIfCancelled(m_stop);
    m_work += work;
    if (m_work > kMaxWork) throw Error("the snippet is still computing after a long time; a loop may never end");
  }

  Term evaluate(const Term& term) {
    const Call* call = term.call();
    const auto variable = term.name().empty() ? m_variables.end() : m_variables.find(term.name());
    if (!call) {
      if (variable == m_variables.end()) return term;
      m_usesResult |= variable->second.isResult;
      if (!variable->second.isDelayed) return variable->second.value;
    }
    charge(kWorkOfCall);
    if (++m_recursion > limits().nesting) throw Error(tooDeepText("this recursion"));
    const int outer = std::exchange(m_line, call && call->line > 0 ? call->line : m_line);
    Term value = call ? evaluateCall(term) : evaluate(Term(variable->second.value));
    m_line = outer;
    --m_recursion;
    return value;
  }

  Term evaluateCall(const Term& term) {
    const Call& call = *term.call();
    if (call.head.name() == "Function") return term;
    if (auto value = control(call.head.name(), call.arguments)) return *value;
    Call evaluated{evaluate(call.head), {}, m_line, call.spans};
    for (const Term& argument : call.arguments) evaluated.arguments.push_back(evaluate(argument));
    return apply(evaluated);
  }

  /// The forms that evaluate their arguments themselves.
  std::optional<Term> control(std::string_view name, const Terms& parts) {
    const std::size_t count = parts.size();
    if (name == "CompoundExpression" && count == 2) return evaluate(parts[0]), evaluate(parts[1]);
    if (name == "Set" && count == 2) return set(parts[0], parts[1]);
    if (name == "SetDelayed" && count == 2) return define(parts[0], parts[1]);
    if (isAmong(name, "AddTo SubtractFrom TimesBy Increment Decrement") && count > 0) return update(name, parts);
    if (name == "If" && count >= 2)
      return holds(parts[0]) ? evaluate(parts[1]) : count > 2 ? evaluate(parts[2]) : null();
    if (isAmong(name, "Module With Block") && count == 2 && parts[0].list()) return withLocals(parts);
    if (name == "Table" && count >= 2) return table(parts[0], std::span(parts).subspan(1), true);
    if (name == "Do" && count >= 2) return table(parts[0], std::span(parts).subspan(1), false), null();
    if (name == "While" && count == 2) return loop(parts[0], parts[1], null());
    if (name == "For" && count == 4) return evaluate(parts[0]), loop(parts[1], parts[3], parts[2]);
    if (isAmong(name, "Clear ClearAll")) {
      for (const Term& part : parts) m_variables.erase(std::string(part.name()));
      return null();
    }
    if (isAmong(name, kRefused)) throw Error(fmt::format("gridlens does not evaluate {}", name));
    return std::nullopt;
  }

  bool holds(const Term& condition) {
    const Term value = known(evaluate(condition));
    if (!isAmong(value.name(), "True False")) throw Error(brief(value) + " is neither True nor False");
    return value.name() == "True";
  }

  Term loop(const Term& condition, const Term& body, const Term& step) {
    while (holds(condition)) {
      charge(kWorkOfCall);
      evaluate(body);
      evaluate(step);
    }
    return null();
  }

  Term set(const Term& target, const Term& written) {
    const auto setting = m_settings.extract(std::string(target.name()));
    const bool before = std::exchange(m_usesResult, false);
    Term value = evaluate(setting ? setting.mapped() : written);
    assign(target, value);
    m_usesResult |= before;
    return value;
  }

  Term withPart(const Term& whole, std::span<const Term> indices, const Term& value) {
    if (indices.empty()) return known(value);
    const Term index = known(evaluate(indices[0]));
    if (!known(whole).list() || !index.integer())
      throw Error(fmt::format("gridlens cannot assign to part {} of {}", brief(index), brief(whole)));
    const Term old = apply(symbol("Part"), {whole, index});  // It refuses an index outside the list.
    Terms items = whole.list()->arguments;
    charge(items.size());
    items[*index.integer() + (*index.integer() < 0 ? std::ssize(items) : -1)] =
        withPart(old, indices.subspan(1), value);
    return makeList(std::move(items));
  }

  void assign(const Term& target, const Term& value) {
    if (!target.name().empty()) {
      m_variables[std::string(target.name())] = {value, m_usesResult};
      return;
    }
    if (const Call* part = target.call("Part"); part && !part->arguments.empty()) {
      const Term whole = evaluate(part->arguments[0]);
      assign(part->arguments[0], withPart(whole, std::span(part->arguments).subspan(1), value));
      return;
    }
    if (!target.list()) throw Error("gridlens assigns only to names and their parts, not to " + brief(target));
    const Terms& names = target.list()->arguments;
    if (!isPending(value) && (!value.list() || value.list()->arguments.size() != names.size()))
      throw Error(fmt::format("{} and {} are not the same shape", brief(target), brief(value)));
    for (std::size_t at = 0; at < names.size(); ++at)
      assign(names[at], isPending(value) ? value : value.list()->arguments[at]);
  }

  Term update(std::string_view name, const Terms& parts) {
    const Term before = evaluate(parts[0]);
    const char* operation = name == "TimesBy" ? "Times" : isAmong(name, "AddTo Increment") ? "Plus" : "Subtract";
    const Term after =
        apply(symbol(operation), {before, parts.size() > 1 ? evaluate(parts[1]) : Term{std::int64_t{1}}});
    assign(parts[0], after);
    return parts.size() > 1 ? after : before;
  }

  /// `f[x_, n_Integer] := body` becomes a Function.
  Term define(const Term& target, const Term& body) {
    const Term& name = target.call() ? target.call()->head : target;
    Terms parameters;
    for (const Term& pattern : target.call() ? target.call()->arguments : Terms()) {
      if (std::ranges::count(pattern.name(), '_') != 1)
        throw Error("gridlens reads only definitions with plain patterns, such as f[x_, n_]");
      parameters.push_back(symbol(std::string(pattern.name().substr(0, pattern.name().find('_')))));
    }
    const Term value = target.call() ? makeCall(symbol("Function"), {makeList(parameters), body}) : body;
    m_variables[std::string(name.name())] = {.value = value, .isDelayed = true};
    return null();
  }

  Term withLocals(const Terms& parts) {
    std::vector<std::pair<std::string_view, Term>> locals;
    for (const Term& local : parts[0].list()->arguments) {
      const Call* given = local.call("Set");
      if (given && given->arguments.size() == 2)
        locals.emplace_back(given->arguments[0].name(), evaluate(given->arguments[1]));
      else
        locals.emplace_back(local.name(), local);
    }
    Scope scope(*this);
    for (const auto& [name, value] : locals) scope.bind(name, value);
    return evaluate(parts[1]);
  }

  Term table(const Term& body, std::span<const Term> iterators, bool keeps) {
    if (iterators.empty()) return evaluate(body);
    const Terms written = iterators[0].list() ? iterators[0].list()->arguments : Terms{iterators[0]};
    const bool isNamed = written.size() > 1;
    Terms bounds;
    for (std::size_t at = isNamed ? 1 : 0; at < written.size(); ++at) bounds.push_back(known(evaluate(written[at])));
    const Term values = bounds.size() == 1 && bounds[0].list() ? bounds[0] : apply(symbol("Range"), bounds);
    if (!values.list()) throw Error(brief(iterators[0]) + " does not say what to iterate over");
    Scope scope(*this);
    GrowingList items;
    for (const Term& value : values.list()->arguments) {
      if (isNamed) scope.bind(written[0].name(), value);
      Term item = table(body, iterators.subspan(1), keeps);
      if (keeps) items.add(std::move(item));
    }
    return apply(symbol("List"), std::move(items.terms));
  }

  Term apply(Term head, Terms arguments) { return apply({std::move(head), std::move(arguments), m_line}); }

  Term applyFunction(const Terms& parts, const Terms& arguments) {
    Scope scope(*this);
    if (parts.size() == 1) {
      for (std::size_t at = 0; at < arguments.size(); ++at) scope.bind(fmt::format("#{}", at + 1), arguments[at]);
    } else {
      const Terms names = parts[0].list() ? parts[0].list()->arguments : Terms{parts[0]};
      if (names.size() != arguments.size())
        throw Error(fmt::format("a function of {} is given {}", brief(parts[0]), brief(makeList(arguments))));
      for (std::size_t at = 0; at < names.size(); ++at) scope.bind(names[at].name(), arguments[at]);
    }
    return evaluate(parts.back());
  }

  /// The functions that take a function.
  std::optional<Term> applyToEach(std::string_view name, const Term& function, const Term& given) {
    const Term list = name == "Array" ? apply(symbol("Range"), {given}) : given;
    if (!known(list).list()) return std::nullopt;
    if (name == "Apply") return apply(function, list.list()->arguments);
    GrowingList items;
    for (const Term& item : list.list()->arguments) items.add(apply(function, {item}));
    return apply(symbol("List"), std::move(items.terms));
  }

  Term nest(const Terms& arguments, bool keepsAll) {
    if (!known(arguments[2]).integer()) throw Error(brief(arguments[2]) + " is no number of repeats");
    Terms values{arguments[1]};
    for (std::int64_t done = 0; done < *arguments[2].integer(); ++done) {
      charge(10 * kWorkOfCall);
      Term next = apply(arguments[0], {values.back()});
      if (!keepsAll) values.clear();
      values.push_back(std::move(next));
    }
    return keepsAll ? apply(symbol("List"), std::move(values)) : values.back();
  }

  Term apply(const Call& call) {
    const std::string_view name = call.head.name();
    const Terms& arguments = call.arguments;
    if (const Call* function = call.head.call("Function"); function && !function->arguments.empty())
      return applyFunction(function->arguments, arguments);
    if (isAmong(name, "Map Apply Array") && arguments.size() == 2)
      if (auto value = applyToEach(name, arguments[0], arguments[1])) return *value;
    if (isAmong(name, "Nest NestList") && arguments.size() == 3) return nest(arguments, name == "NestList");
    if (auto answer = m_link(call)) {
      m_usesResult |= answer->isResult;
      return answer->value;
    }
    if (name == "Print") return print(arguments), null();
    if (std::ranges::any_of(arguments, isPending)) return pending();
    if (isAmong(name, "Timing AbsoluteTiming RepeatedTiming") && arguments.size() == 1)
      return makeList({{0.0}, arguments[0]});  // A report is the same on every run.
    if (!isAmong(name, "Part Length First Last"))
      for (const Term& argument : arguments) charge(argument.leaves());
    auto value = applyArithmetic(name, arguments);
    if (!value) value = applyListFunction(name, arguments, m_random);
    if (!value) return makeCall(call.head, arguments);
    charge(value->leaves());
    return *value;
  }

  const Source& m_source;
  const Link& m_link;
  std::string& m_output;
  const LineListener& m_listener;
  std::stop_token m_stop;
  std::map<std::string, Variable, std::less<>> m_variables;
  std::map<std::string, Term> m_settings;  // Those not yet used.
  std::mt19937_64 m_random;
  std::uint64_t m_work = 0;
  int m_recursion = 0;
  int m_line = 0;
  bool m_usesResult = false;
};

}  // namespace

Term pending() { return symbol("$Pending"); }

void evaluateSnippet(const Source& source, const Link& link, std::string& output, const std::stop_token& stop,
                     const LineListener& listener) {
  Evaluator(source, link, output, stop, listener).run();
}

}  // namespace gridlens::cudalink
