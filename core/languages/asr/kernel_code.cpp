#include "core/languages/asr/kernel_code.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/languages/asr/expressions.hpp"

namespace gridlens::asr {
namespace {

constexpr std::int64_t kMaxLocalElements = 1 << 16;

bool mayTouchMemory(const Node& statements) {
  return statements.contains("ArrayItem SubroutineCall FunctionCall BlockCall");
}

std::optional<std::int64_t> constantOf(const Node& expression) {
  const Node& folded = expression.is("IntegerConstant") ? expression : expression["value"];
  return folded.is("IntegerConstant") ? std::optional(folded.at("n").integer()) : std::nullopt;
}

/// Writes each statement twice, so that the listing cannot say other than what runs.
class Writer {
 public:
  Writer(const Unit& unit, Tapping tapping) : m_unit(unit), m_expressions(unit, tapping) {}

  KernelCode write(const std::vector<const Node*>& kernels) {
    for (const Node* kernel : kernels) {
      procedure(*kernel, true);
      m_code.entries.push_back(m_expressions.identifier(*kernel));
    }
    // The list grows as they call each other.
    for (std::size_t done = 0; done < m_expressions.callees.size();) procedure(*m_expressions.callees[done++], false);
    m_code.cuda = m_expressions.support() + m_prototypes + m_code.cuda;
    m_code.taps = std::move(m_expressions.conditions.empty() ? m_expressions.taps : m_expressions.conditions);
    return std::move(m_code);
  }

 private:
  struct Loop {
    std::string name;
    int number = 0;
  };

  void put(const Node& node, const std::string& cuda, const std::string& fortran = {}) {
    if (!cuda.empty()) m_code.cuda += fmt::format("#line {}\n{}\n", node.line, cuda);
    if (!fortran.empty()) m_code.listing.push_back({std::string(2 * m_depth, ' ') + fortran, node.line});
  }

  void procedure(const Node& node, bool isKernel) {
    m_expressions.forgetVariables();
    const std::vector<const Node*> dummies = m_unit.dummiesOf(node);
    const Node* result = !isKernel && node["return_var"] ? &m_unit.symbol(node["return_var"]) : nullptr;
    if (result && typeOf(*result).isArray()) node.fail("a function that returns an array is not supported in a kernel");
    std::vector<std::string> parameters;
    std::vector<std::string> names;
    std::string bounds;
    for (const Node* dummy : dummies) {
      const Type type = typeOf(*dummy);
      const std::string name = m_expressions.identifier(*dummy);
      const bool isReference = !isKernel && m_expressions.isPassedByReference(*dummy, node);
      parameters.push_back(fmt::format("{}{} {}", type.cuda, type.isArray() ? "*" : isReference ? "&" : "", name));
      names.push_back(nameOf(*dummy));
      for (std::size_t axis = 0; axis < type.axes.size(); ++axis)
        bounds += fmt::format(", long long {0}_lower{1}, long long {0}_length{1}", name, axis);
      m_expressions.declare(*dummy);
    }
    const std::string head = fmt::format("{} {} {}({}{})", isKernel ? "extern \"C\" __global__" : "__device__",
                                         result ? typeOf(*result).cuda : "void", m_expressions.identifier(node),
                                         fmt::join(parameters, ", "), bounds);
    if (!isKernel) m_prototypes += head + ";\n";
    m_return = "return " + (result ? m_expressions.identifier(*result) : "") + ";";

    const char* kind = result ? "function" : "subroutine";
    if (!m_code.listing.empty()) m_code.listing.emplace_back();
    put(node, head + " {",
        fmt::format("{}{} {}({}){}", isKernel ? "kernel " : "", kind, nameOf(node), fmt::join(names, ", "),
                    result && nameOf(*result) != nameOf(node) ? " result(" + nameOf(*result) + ")" : ""));
    ++m_depth;
    for (const Node* dummy : dummies) put(*dummy, isKernel ? "" : dummyBounds(*dummy), declaration(*dummy));
    --m_depth;
    scope(node, dummies);
    put(node, m_return + " }", fmt::format("end {}", kind));
  }

  /// A kernel's are worked out for it, with the plan.
  std::string dummyBounds(const Node& dummy) {
    const Type type = typeOf(dummy);
    const std::string name = m_expressions.identifier(dummy);
    std::string code;
    for (std::size_t axis = 0; axis < type.axes.size() && !type.keepsLowerBounds; ++axis) {
      const Node& start = type.axes[axis]["start"];
      const Node& length = type.axes[axis]["length"];
      code += fmt::format("{}_lower{} = {}; ", name, axis, start ? m_expressions.value(start).cuda : "1");
      if (length) code += fmt::format("{}_length{} = {}; ", name, axis, m_expressions.value(length).cuda);
    }
    return code;
  }

  /// A bound may name a variable of the host, which the kernel cannot see.
  std::string boundText(const Node& bound) {
    if (bound.is("Var")) return nameOf(m_unit.symbol(bound));
    try {
      return m_expressions.value(bound).fortran;
    } catch (const Error&) {
      return "…";
    }
  }

  std::string axisText(const Node& axis) {
    const Node& start = axis["start"];
    const Node& length = axis["length"];
    const std::string lower = start && constantOf(start) != 1 ? boundText(start) + ":" : "";
    if (!length) return lower.empty() ? ":" : lower;
    if (lower.empty()) return boundText(length);
    if (constantOf(start) && constantOf(length))
      return lower + std::to_string(static_cast<std::int64_t>(*constantOf(start) - 1ULL + *constantOf(length)));
    // LFortran writes a length as (upper - lower) + 1.
    const Node& span = length["left"];
    if (length["op"].is("Add") && constantOf(length["right"]) == 1 && span["op"].is("Sub") &&
        boundText(span.at("right")) == boundText(start))
      return lower + boundText(span.at("left"));
    return fmt::format("{}{} + {} - 1", lower, boundText(start), boundText(length));
  }

  std::string declaration(const Node& variable) {
    const Type type = typeOf(variable);
    const Node& intent = variable["intent"];
    std::vector<std::string> axes;
    for (const Node& axis : type.axes) axes.push_back(axisText(axis));
    return fmt::format("{}{} :: {}{}", type.element.spelling,
                       intent.is("In")      ? ", intent(in)"
                       : intent.is("Out")   ? ", intent(out)"
                       : intent.is("InOut") ? ", intent(inout)"
                                            : "",
                       nameOf(variable), axes.empty() ? "" : fmt::format("({})", fmt::join(axes, ", ")));
  }

  void local(const Node& variable) {
    const Type type = typeOf(variable);
    const std::string name = m_expressions.identifier(variable);
    if (variable["storage"].is("Save") || variable["symbolic_value"] || variable["type"]["memory_space"].is("Shared"))
      variable.fail(fmt::format("'{}' is saved or shared, which is not supported in a kernel", nameOf(variable)));
    std::string code;
    std::int64_t elements = 1;
    for (std::size_t axis = 0; axis < type.axes.size(); ++axis) {
      const auto lower = constantOf(type.axes[axis]["start"]);
      const auto length = constantOf(type.axes[axis]["length"]);
      if (!lower || !length || *length > kMaxLocalElements / elements)
        variable.fail(fmt::format("the local array '{}' needs constant bounds and at most {} elements",
                                  nameOf(variable), kMaxLocalElements));
      elements *= std::max<std::int64_t>(*length, 1);
      code += fmt::format("const long long {0}_lower{1} = {2}, {0}_length{1} = {3}; ", name, axis, *lower, *length);
    }
    put(variable,
        fmt::format("{}{} {}{};", code, type.cuda, name, type.isArray() ? fmt::format("[{}]", elements) : " = 0"),
        declaration(variable));
    m_expressions.declare(variable);
  }

  /// The local variables and the body of a procedure or a block.
  void scope(const Node& owner, const std::vector<const Node*>& dummies) {
    if (std::ranges::count(m_scopes, &owner) > 0) owner.fail("this block contains itself");
    m_scopes.push_back(&owner);
    ++m_depth;
    for (const Node& symbol : owner.at("symtab")["symbols"].items)
      if (symbol.is("Variable") && !parameterValue(symbol) && std::ranges::count(dummies, &symbol) == 0) local(symbol);
    --m_depth;
    body(owner["body"]);
    m_scopes.pop_back();
  }

  void body(const Node& statements) {
    ++m_depth;
    for (const Node& each : statements.items) statement(each);
    --m_depth;
  }

  void statement(const Node& node) {
    if (node.is("Assignment")) {
      assignment(node);
    } else if (node.is("If")) {
      branch(node);
    } else if (node.is("Select")) {
      selection(node);
    } else if (node.is("DoLoop")) {
      countedLoop(node, node.at("head"), [&] { body(node["body"]); });
    } else if (node.is("DoConcurrentLoop")) {
      concurrentLoop(node, node["head"].items);
    } else if (node.is("WhileLoop")) {
      const Phrase test = m_expressions.value(node.at("test"));
      loop(node,
           "while (" + m_expressions.guard("do while", test, node.line, mayTouchMemory(node["body"]), false) + ")",
           "do while (" + test.fortran + ")", [&] { body(node["body"]); });
    } else if (node.is("Exit Cycle")) {
      jump(node);
    } else if (node.is("Return")) {
      put(node, m_return, "return");
    } else if (node.is("SubroutineCall")) {
      const Phrase call = m_expressions.call(node);
      put(node, call.cuda + ";", "call " + call.fortran);
    } else if (node.is("BlockCall")) {
      put(node, "{", "block");
      scope(m_unit.symbol(node.at("m")), {});
      put(node, "}", "end block");
    } else if (node.is("Stop ErrorStop")) {
      put(node, "__trap();", node.is("Stop") ? "stop" : "error stop");
    } else if (node.is("Assert")) {
      const Phrase test = m_expressions.value(node.at("test"));
      put(node, "if (!" + test.cuda + ") __trap();", "assert " + test.fortran);
    } else {
      node.fail(node.is("GpuSync") ? "GpuSync makes the host wait, so it is not supported in a kernel"
                                   : fmt::format("{} is not supported in a kernel", node.text));
    }
  }

  void assignment(const Node& node) {
    if (node["overloaded"]) node.fail("an overloaded Assignment is not supported in a kernel");
    const Node& target = node.at("target");
    const Node& source = node.at("value");
    if (target.is("Var") && typeOf(m_unit.symbol(target)).isArray()) {
      const Node& array = m_expressions.wholeArray(target);
      const std::string name = m_expressions.identifier(array);
      const Phrase value = m_expressions.value(source.is("ArrayBroadcast") ? source.at("array") : source);
      std::string count = "1";
      for (std::size_t axis = 0; axis < typeOf(array).axes.size(); ++axis)
        count += fmt::format(" * {}_length{}", name, axis);
      put(node,
          fmt::format("{{ auto all = {}; for (long long at = 0; at < {}; ++at) {}[at] = all; }}", value.cuda, count,
                      name),
          nameOf(array) + " = " + value.fortran);
      return;
    }
    const Phrase value = m_expressions.value(source);
    const Phrase place = m_expressions.place(target);
    const std::string code = target.is("Var") ? m_expressions.definition(m_unit.symbol(target), value) : value.cuda;
    put(node, place.cuda + " = " + code + ";", place.fortran + " = " + value.fortran);
  }

  void branch(const Node& node) {
    const Phrase test = m_expressions.value(node.at("test"));
    const bool skipsWhenTrue = node["body"].contains("Return Exit Cycle") || mayTouchMemory(node["orelse"]);
    put(node, "if (" + m_expressions.guard("if", test, node.line, mayTouchMemory(node["body"]), skipsWhenTrue) + ") {",
        "if (" + test.fortran + ") then");
    body(node["body"]);
    if (!node["orelse"].items.empty()) put(node, "} else {", "else");
    body(node["orelse"]);
    put(node, "}", "end if");
  }

  void selection(const Node& node) {
    if (node["enable_fall_through"].is("true")) node.fail("a Select that falls through is not supported in a kernel");
    const Phrase chosen = m_expressions.value(node.at("test"));
    put(node, "{ const auto chosen = " + chosen.cuda + "; if (false) {", "select case (" + chosen.fortran + ")");
    for (const Node& each : node["body"].items) {
      const bool isRange = each.is("CaseStmt_Range");
      std::string test = isRange ? "true" : "false";
      std::vector<std::string> written;
      for (const Node& wanted : each["test"].items) {
        const Phrase value = m_expressions.value(wanted);
        test += " || chosen == " + value.cuda;
        written.push_back(value.fortran);
      }
      for (const auto& [member, relation] : {std::pair("start", " && chosen >= "), {"end", " && chosen <= "}}) {
        const Phrase limit = each[member] ? m_expressions.value(each[member]) : Phrase();
        if (each[member]) test += relation + limit.cuda;
        if (isRange) written.push_back(limit.fortran);
      }
      put(each, "} else if (" + test + ") {", fmt::format("case ({})", fmt::join(written, isRange ? ":" : ", ")));
      body(each["body"]);
    }
    if (!node["default"].items.empty()) put(node, "} else {", "case default");
    body(node["default"]);
    put(node, "} }", "end select");
  }

  void loop(const Node& node, const std::string& cuda, const std::string& fortran,
            const std::function<void()>& inside) {
    if (!node["orelse"].items.empty()) node.fail("a loop with :orelse is not supported in a kernel");
    const Loop own{node["name"] ? node["name"].text : "", ++m_loopCount};
    put(node, cuda + " { {", (own.name.empty() ? "" : own.name + ": ") + fortran);
    m_loops.push_back(own);
    inside();
    m_loops.pop_back();
    put(node, fmt::format("}} next{0}:; }} after{0}:;", own.number), "end do");
  }

  /// The limit and the step are evaluated once, as Fortran has it.
  void countedLoop(const Node& node, const Node& head, const std::function<void()>& inside) {
    const Phrase counter = m_expressions.place(head.at("v"));
    const Node& variable = m_unit.symbol(head["v"]);
    const Phrase start = m_expressions.value(head.at("start"));
    Phrase end = m_expressions.value(head.at("end"));
    Phrase step = head["increment"] ? m_expressions.value(head["increment"]) : Phrase{"1", "1", {"1"}};
    const std::string written = fmt::format("do {} = {}, {}{}", counter.fortran, start.fortran, end.fortran,
                                            head["increment"] ? ", " + step.fortran : "");
    put(node, fmt::format("{{ const auto last = {}; const auto stride = {}; {} = {};", end.cuda, step.cuda,
                          counter.cuda, m_expressions.definition(variable, start)));
    end = m_expressions.held("last", end);
    const Phrase test =
        compose("(stride > 0 ? $0 <= $1 : $0 >= $1)", step.fortran.starts_with('-') ? "$0 >= $1" : "$0 <= $1",
                {m_expressions.value(head["v"]), end});
    const std::string goesOn = m_expressions.guard("do", test, node.line, mayTouchMemory(node["body"]), false);
    loop(node, fmt::format("for (; {}; {})", goesOn, m_expressions.step(variable, m_expressions.held("stride", step))),
         written, inside);
    put(node, "}");
  }

  /// Within one thread, it is a nest of plain loops.
  void concurrentLoop(const Node& node, std::span<const Node> heads) {
    if (heads.empty()) node.fail("DoConcurrentLoop needs its member :head");
    countedLoop(node, heads.back(), [&] {
      if (heads.size() == 1) {
        body(node["body"]);
        return;
      }
      ++m_depth;
      concurrentLoop(node, heads.first(heads.size() - 1));
      --m_depth;
    });
  }

  void jump(const Node& node) {
    const std::string name = node["stmt_name"] ? node["stmt_name"].text : "";
    const std::vector<Loop> outwards(m_loops.rbegin(), m_loops.rend());
    const auto target =
        std::ranges::find_if(outwards, [&](const Loop& each) { return name.empty() || each.name == name; });
    if (target == outwards.end()) node.fail(fmt::format("{} is supported only in a loop that it names", node.text));
    put(node, fmt::format("goto {}{};", node.is("Exit") ? "after" : "next", target->number),
        (node.is("Exit") ? "exit" : "cycle") + (name.empty() ? "" : " " + name));
  }

  const Unit& m_unit;
  Expressions m_expressions;
  KernelCode m_code;
  std::string m_prototypes;
  std::string m_return;
  std::vector<Loop> m_loops;
  std::vector<const Node*> m_scopes;
  std::size_t m_depth = 0;
  int m_loopCount = 0;
};

}  // namespace

KernelCode translateKernels(const Unit& unit, const std::vector<const Node*>& kernels, Tapping tapping) {
  return Writer(unit, tapping).write(kernels);
}

}  // namespace gridlens::asr
