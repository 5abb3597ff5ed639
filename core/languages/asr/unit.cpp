#include "core/languages/asr/unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/base/error.hpp"
#include "core/directives/expression.hpp"

namespace gridlens::asr {
namespace {

constexpr std::size_t kMaxRank = 7;
constexpr int kMaxAliases = 16;

/// The text holds only an intrinsic's number in LFortran's IntrinsicElementalFunctions, as of August 2026.
constexpr auto kIntrinsics = std::to_array<Intrinsic>({
    {2, "mod", "f_mod"},
    {3, "sin", "sin"},
    {4, "cos", "cos"},
    {5, "tan", "tan"},
    {6, "asin", "asin"},
    {7, "acos", "acos"},
    {8, "atan", "atan"},
    {9, "sinh", "sinh"},
    {10, "cosh", "cosh"},
    {11, "tanh", "tanh"},
    {12, "atan2", "atan2"},
    {30, "erf", "erf"},
    {34, "log", "log"},
    {35, "log10", "log10"},
    {39, "abs", "abs"},
    {42, "exp", "exp"},
    {48, "isnan", "isnan"},
    {51, "modulo", "f_modulo"},
    {60, "merge", "($2 ? $0 : $1)"},
    {62, "shiftr", "f_shiftr"},
    {64, "shiftl", "f_shiftl"},
    {67, "ishft", "f_ishft"},
    {80, "not", "~$0"},
    {81, "iand", "($0 & $1)"},
    {82, "ior", "($0 | $1)"},
    {83, "ieor", "($0 ^ $1)"},
    {86, "btest", "($0 >> $1 & 1)"},
    {96, "hypot", "hypot"},
    {122, "max", "f_max"},
    {123, "min", "f_min"},
    {130, "sign", "f_sign"},
    {139, "nint", "llround($0)"},
    {141, "aint", "trunc($0)"},
    {142, "anint", "round($0)"},
    {144, "sqrt", "sqrt"},
    {148, "floor", "floor($0)"},
    {149, "ceiling", "ceil($0)"},
    {163, "real", "$0"},
    {188, "int", "$0"},
});

std::string cudaSpelling(const Node& type, std::int64_t kind) {
  if (type.is("Real")) return kind == 4 ? "float" : kind == 8 ? "double" : "";
  const std::string name = kind == 1 ? "char" : kind == 2 ? "short" : kind == 4 ? "int" : kind == 8 ? "long long" : "";
  return type.is("UnsignedInteger") && !name.empty() ? "unsigned " + name : name;
}

bool isSameName(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

Type typeOf(const Node& typed) {
  Type result;
  const Node* type = &typed.at("type");
  result.keepsLowerBounds = type->is("Allocatable Pointer");
  if (result.keepsLowerBounds) type = &type->at("type");
  if (type->is("Array")) {
    result.axes = type->at("dims").items;
    if (result.axes.empty() || result.axes.size() > kMaxRank)
      type->fail(fmt::format("an array must have 1 to {} dimensions", kMaxRank));
    type = &type->at("type");
  } else if (result.keepsLowerBounds) {
    typed.fail(fmt::format("a scalar that is {} is not supported in a kernel", typed["type"].text));
  }
  if (!type->is("Integer UnsignedInteger Real Logical"))
    type->fail(fmt::format("the type {} is not supported in a kernel", type->text));
  const std::int64_t kind = type->at("kind").integer();
  const char* name = type->is("Real")      ? "real"
                     : type->is("Logical") ? "logical"
                     : type->is("Integer") ? "integer"
                                           : "unsigned";
  result.cuda = cudaSpelling(*type, kind);
  if (result.cuda.empty()) type->fail(fmt::format("{}({}) is not supported in a kernel", name, kind));
  result.element = *elementTypeNamed(result.cuda);
  result.element.spelling = fmt::format("{}({})", name, kind);
  return result;
}

const Node& parameterValue(const Node& variable) {
  static const Node kNil;
  if (!variable["storage"].is("Parameter")) return kNil;
  return variable["value"] ? variable["value"] : variable["symbolic_value"];
}

const Node& withoutPhysicalCasts(const Node& expression) {
  const Node* inner = &expression;
  while (inner->is("ArrayPhysicalCast")) inner = &inner->at("arg");
  return *inner;
}

std::string realText(const Node& constant) {
  const double value = constant.at("r").real();
  const bool isSingle = constant["type"]["kind"].is("4");
  const double held = isSingle ? static_cast<float>(value) : value;
  if (!std::isfinite(held)) return std::isnan(held) ? "NAN" : held < 0 ? "-INFINITY" : "INFINITY";
  const std::string digits = isSingle ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::optional<Intrinsic> intrinsicOf(const Node& call) {
  const std::string& id = call.at("intrinsic_id").text;
  const auto* found = std::ranges::find_if(
      kIntrinsics, [&](const Intrinsic& each) { return id == std::to_string(each.id) || isSameName(id, each.name); });
  return found == kIntrinsics.end() ? std::nullopt : std::optional(*found);
}

Unit::Unit(std::string_view text) : m_root(readTree(text)) {
  if (!m_root.is("TranslationUnit")) m_root.fail("ASR text must be one (TranslationUnit …)");
  m_root.forEach([&](const Node& table) {
    if (!table.is("SymbolTable")) return;
    for (const Node& each : table["symbols"].items)
      if (!m_symbols.try_emplace({table.at("id").integer(), each.label}, &each).second)
        each.fail(fmt::format("symbol table {} defines '{}' twice", table["id"].text, each.label));
  });
  std::vector<const Node*> launched;
  m_root.forEach([&](const Node& node) {
    if (node.is("GpuKernelLaunch")) launched.push_back(&symbol(node.at("kernel")));
  });
  m_root.forEach([&](const Node& node) {
    if (node.kind != Node::Kind::Record || !node.is("GpuKernelFunction Function Program")) return;
    const bool isKernel = node.is("GpuKernelFunction") || node["function_signature"]["exec_space"].is("Kernel") ||
                          std::ranges::count(launched, &node) > 0;
    (isKernel ? m_kernels : m_hostCode).push_back(&node);
  });
  if (m_kernels.empty())
    throw Error(m_root.contains("DoConcurrentLoop")
                    ? "the tree has a DoConcurrentLoop but no kernel: print it after LFortran's gpu_offload pass"
                    : "the tree has no kernel: neither a GpuKernelFunction nor a Function with :exec_space :Kernel");
}

const Node* Unit::findKernel(std::string_view name) const {
  const auto found = std::ranges::find_if(m_kernels, [&](const Node* each) { return isSameName(nameOf(*each), name); });
  return found == m_kernels.end() ? nullptr : *found;
}

const Node& Unit::symbol(const Node& reference) const {
  const Node* next = reference.is("Var") ? &reference.at("v") : &reference;
  for (int aliases = 0; aliases < kMaxAliases; ++aliases) {
    if (!next->is("SymbolRef")) next->fail(fmt::format("expected a variable or a SymbolRef, but found {}", next->text));
    const auto found = m_symbols.find({next->at("table").integer(), nameOf(*next)});
    if (found == m_symbols.end())
      next->fail(fmt::format("symbol table {} has no '{}'", (*next)["table"].text, nameOf(*next)));
    if (!found->second->is("ExternalSymbol")) return *found->second;
    next = &found->second->at("external");
  }
  reference.fail("these ExternalSymbols lead to no definition");
}

std::vector<const Node*> Unit::dummiesOf(const Node& procedure) const {
  std::vector<const Node*> dummies;
  for (const Node& argument : procedure["args"].items) dummies.push_back(&symbol(argument));
  return dummies;
}

}  // namespace gridlens::asr
