#include "core/languages/cuda/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/languages/cuda/mangled_name.hpp"

namespace gridlens::cuda {
namespace {

/// __gridlens::Type in resources/headers/probes.h.
struct ProbedType {
  static constexpr std::uint64_t kPointer = 1;
  static constexpr std::uint64_t kConst = 2;

  std::uint64_t scalar;
  std::uint64_t bytes;
  std::uint64_t flags;
  std::uint64_t rank;
  std::array<std::uint64_t, 4> shape;

  std::vector<std::uint64_t> dimensions() const { return {shape.begin(), shape.begin() + rank}; }
  std::uint64_t totalBytes() const {
    return std::accumulate(shape.begin(), shape.begin() + rank, bytes, std::multiplies());
  }
};

/// Where a declaration can go after the ';' or '{' at `at`, in the same scope, without moving code along its line.
std::size_t quietPlaceAfter(const Code& code, std::size_t at) {
  const std::size_t first = at;
  for (std::size_t next = at + 1; next < code.size(); next = code.after(next)) {
    const bool endsStatement = at == first || (code[at] == ";" && !isAmong(code[next], "else while"));
    if (endsStatement && code.tokens[next].line > code.tokens[at].line) return code.tokens[at].end();
    if (code[next] == "}") return code.tokens[next].offset;
    at = next;
  }
  return code.tokens.back().end();
}

/// A typedef keeps its name. A template's `T` says nothing about the instance, so it gives way to the real type.
ElementType elementTypeOf(const ProbedType& probed, const Declarator& declarator, bool inTemplate) {
  ElementType type{static_cast<Scalar>(probed.scalar), static_cast<std::uint32_t>(probed.bytes), declarator.type};
  if (type.scalar == Scalar::Other) {
    type.spelling.append(std::max(0, declarator.stars - ((probed.flags & ProbedType::kPointer) != 0)), '*');
  } else if (type.spelling.empty() || (inTemplate && !elementTypeNamed(type.spelling))) {
    type.spelling = spellingOf(type.scalar);
  }
  return type;
}

/// `written` comes from a mangled name: "float const*".
KernelParameter parameterFromSignature(std::string_view written, const ptx::Variable& parameter) {
  const Code code{tokenizeCpp(written)};
  const Declarator declarator = readDeclarator(code, {0, code.size()});
  KernelParameter result{.isPointer = declarator.stars > 0};
  result.isConst = result.isPointer && code.has({0, code.size()}, "const");
  const auto named = declarator.stars <= 1 ? elementTypeNamed(declarator.type) : std::nullopt;
  const auto bytes = static_cast<std::uint32_t>(result.isPointer ? 1 : parameter.bytes);
  result.type = named.value_or(ElementType{Scalar::Other, bytes, declarator.type});
  return result;
}

/// The compiler splits a variable whose subscripts are all constant: m[1][2] becomes m_$_1_$_2.
constexpr std::string_view kPieceMark = "_$_";

std::string wholeName(const ptx::Variable& variable) {
  return variable.name.substr(0, std::min(variable.name.find('#'), variable.name.find(kPieceMark)));
}

/// Turns the description of a whole variable into that of the piece. What lies below the elements is a member.
void narrowToPiece(Array& array, const ptx::Variable& piece, bool isTyped) {
  for (std::size_t at = piece.name.find(kPieceMark); at != std::string::npos; at = piece.name.find(kPieceMark, at)) {
    at += kPieceMark.size();
    const unsigned long number = std::strtoul(&piece.name[at], nullptr, 10);
    if (isTyped && !array.shape.empty()) {
      array.name += fmt::format("[{}]", number);
      array.shape.erase(array.shape.begin());
    } else {
      array.name += fmt::format(" (part {})", number);
      array.shape.clear();
      array.type = {Scalar::Other, static_cast<std::uint32_t>(piece.bytes), "member"};
    }
  }
}

bool isMadeByCompiler(const ptx::Variable& variable) {
  const std::string name = variable.space == ptx::Space::Shared ? wholeName(variable) : variable.name;
  return name.starts_with("__") || name.starts_with("_ZT") || name.starts_with("_ZGV") ||
         name.find('$') != std::string::npos;
}

std::optional<ArrayKind> arrayKindOf(const ptx::Variable& variable) {
  switch (variable.space) {
    case ptx::Space::Global: return variable.isExtern ? std::nullopt : std::optional(ArrayKind::Device);
    case ptx::Space::Constant: return ArrayKind::Constant;
    case ptx::Space::Shared: return variable.isExtern ? ArrayKind::DynamicShared : ArrayKind::Shared;
    default: return {};
  }
}

Names namesInOperands(const ptx::Module& module) {
  Names names;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.body) {
      for (const ptx::Operand& operand : instruction.operands) {
        if (!operand.name.starts_with('%')) names.insert(operand.name);
      }
    }
  }
  return names;
}

std::string_view scopeOf(const SymbolName& symbol) {
  return std::string_view(symbol.qualified).substr(0, symbol.qualified.size() - symbol.name.size());
}

}  // namespace

const char* spellingOf(Scalar scalar) {
  static constexpr std::array kSpellings{
      "bool",     "char",      "unsigned char",      "short", "unsigned short", "int",
      "unsigned", "long long", "unsigned long long", "float", "double",         "unsigned char"};
  return kSpellings.at(static_cast<std::size_t>(scalar));
}

struct Probes::Reading {
  const Site* site;
  SymbolName symbol;
  std::vector<ProbedType> types;
};

Probes::Probes(const SourceFiles& sources, const Outline& outline) : m_edits(sources.files.size()) {
  for (const SourceFile& file : sources.files) {
    for (const CppToken& token : file.code.tokens) m_mentioned.emplace(token.text);
  }
  for (std::size_t i = 0; i < outline.size(); ++i) {
    if (outline[i].kind == Declaration::Kind::Kernel && outline[i].body) plantInKernel(sources, outline, i);
  }
  for (const Declaration* declaration : flatten(outline)) {
    const Code& code = sources.files[declaration->file].code;
    if (declaration->kind == Declaration::Kind::DeviceVariable && !declaration->templateParameters) {
      plantForVariables(code, *declaration, {declaration->tokens.begin, declaration->tokens.end - 1});
    } else if (declaration->body && (declaration->kind == Declaration::Kind::Kernel ||
                                     declaration->kind == Declaration::Kind::DeviceFunction)) {
      plantInBody(code, *declaration);
    }
  }
}

void Probes::plantInKernel(const SourceFiles& sources, const Outline& outline, std::size_t kernel) {
  const Declaration& declaration = outline[kernel];
  const Code& code = sources.files[declaration.file].code;
  Site site{parametersOf(sources, declaration), kernel, declaration.isTemplate()};
  std::string types;
  for (const Declarator& parameter : site.declarators) {
    types += types.empty() ? "" : ", ";
    types += parameter.name.empty()
                 ? code.spell(parameter.tokens)
                 : fmt::format("decltype({}){}", parameter.name, code.has(parameter.tokens, "...") ? "..." : "");
  }
  plant(code, declaration.file, declaration.body->begin - 1, std::move(site), "Parameters<" + types + ">", "{}");
}

void Probes::plantInBody(const Code& code, const Declaration& function) {
  std::size_t statement = function.body->begin;
  for (std::size_t at = statement; at < function.body->end; ++at) {
    if (isAmong(code[at], "; { }")) statement = at + 1;
    if (!isAmong(code[at], "__shared__ static")) continue;
    while (at < function.body->end && code[at] != ";") at = code.after(at);
    if (at < function.body->end) plantForVariables(code, function, {statement, at});
    statement = at + 1;
  }
}

void Probes::plantForVariables(const Code& code, const Declaration& owner, TokenRange declaration) {
  for (Declarator& declarator : readDeclarators(code, declaration)) {
    // decltype does not take the bare name of a managed variable.
    const std::string object = code.has(declaration, "__managed__") ? '(' + declarator.name + ')' : declarator.name;
    const std::string value = fmt::format("::__gridlens::Object<decltype({})>::get()", object);
    Site site{.declarators = {std::move(declarator)}, .inTemplate = owner.isTemplate(), .inUserFile = owner.file == 0};
    plant(code, owner.file, declaration.end, std::move(site), "Type", value);
  }
}

void Probes::plant(const Code& code, std::size_t file, std::size_t after, Site site, const std::string& type,
                   const std::string& value) {
  const std::size_t place = quietPlaceAfter(code, after);
  TextEdits& edits = m_edits[file];
  auto edit = std::ranges::find(edits, Span{place, place}, &TextEdit::span);
  if (edit == edits.end()) edit = edits.insert(edit, {{place, place}, ""});
  edit->replacement += fmt::format(" static __device__ const ::__gridlens::{} {}{} __attribute__((used, unused)) = {};",
                                   type, kProbePrefix, m_sites.size(), value);
  m_sites.push_back(std::move(site));
}

void Probes::read(ptx::Module& module, Compiled& into) const {
  std::vector<Reading> readings;
  std::erase_if(module.variables, [&](const ptx::Variable& variable) {
    if (variable.name.find(kProbePrefix) == std::string::npos) return false;
    SymbolName symbol = readSymbolName(variable.name);
    if (!symbol.name.starts_with(kProbePrefix)) return false;
    const std::size_t site = std::strtoul(&symbol.name[kProbePrefix.size()], nullptr, 10);
    std::vector<ProbedType> types(variable.bytes / sizeof(ProbedType));
    if (site >= m_sites.size() || types.empty()) return false;
    std::ranges::copy(variable.initial, reinterpret_cast<std::byte*>(types.data()));
    readings.push_back({&m_sites[site], std::move(symbol), std::move(types)});
    return true;
  });
  std::ranges::stable_sort(readings, {}, &Reading::site);

  const Names used = namesInOperands(module);
  const auto isProbed = [&](const std::string& name) {
    return std::ranges::any_of(m_sites,
                               [&](const Site& site) { return !site.kernel && site.declarators[0].name == name; });
  };
  const auto addVariables = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      if (!arrayKindOf(variable) || isMadeByCompiler(variable)) continue;
      if (std::ranges::find(into.variables, variable.name, &Array::ptxName) != into.variables.end()) continue;
      Array array = describeVariable(variable, readings);
      // The libraries' own tables, such as libm's, are nothing that the user knows by name, and a folded constant
      // is no memory.
      const bool isOfLibrary = array.isShared()
                                   ? array.name.starts_with('_') || variable.name.find("4cuda") != std::string::npos
                                   : !m_mentioned.contains(array.name);
      const bool isFolded = !isProbed(array.name) && !used.contains(variable.name);
      if (array.line != 0 || !(isOfLibrary || isFolded)) into.variables.push_back(std::move(array));
    }
  };
  addVariables(module.variables);
  for (const ptx::Function& function : module.functions) {
    addVariables(function.variables);
    if (function.isEntry && function.isDefined) into.kernels.push_back(describeKernel(function, readings));
  }
  std::ranges::stable_sort(into.kernels, {}, &Kernel::declaration);
  // Optimised and debug code list them in different orders.
  std::ranges::sort(into.variables, {}, [](const Array& array) { return std::tie(array.line, array.ptxName); });
}

Kernel Probes::describeKernel(const ptx::Function& entry, const std::vector<Reading>& readings) {
  const SymbolName symbol = readSymbolName(entry.name);
  Kernel kernel{symbol.qualified, entry.name};
  const std::size_t count = entry.parameters.size();
  const auto reading = std::ranges::find_if(readings, [&](const Reading& each) {
    return each.site->kernel && each.symbol.function == entry.name && each.types.size() == count + 1;
  });
  const bool isProbed = reading != readings.end();
  if (!isProbed && count > 0 && (!symbol.parameters || symbol.parameters->size() != count)) return kernel;

  if (isProbed) kernel.declaration = reading->site->kernel;
  kernel.parameters.emplace();
  for (std::size_t i = 0; i < count; ++i) {
    KernelParameter parameter;
    if (isProbed) {
      // A parameter pack has one declarator for all its parameters.
      const auto& declarators = reading->site->declarators;
      const Declarator& declarator = declarators[std::min(i, declarators.size() - 1)];
      const ProbedType& type = reading->types[i];
      const bool isPointer = (type.flags & ProbedType::kPointer) != 0;
      parameter = {i < declarators.size() ? declarator.name : "",
                   elementTypeOf(type, declarator, reading->site->inTemplate), isPointer,
                   isPointer && (type.flags & ProbedType::kConst) != 0};
    } else {
      parameter = parameterFromSignature((*symbol.parameters)[i], entry.parameters[i]);
    }
    if (parameter.name.empty()) parameter.name = fmt::format("arg{}", i + 1);
    kernel.parameters->push_back(std::move(parameter));
  }
  return kernel;
}

Array Probes::describeVariable(const ptx::Variable& variable, const std::vector<Reading>& readings) {
  const SymbolName symbol = readSymbolName(wholeName(variable));
  const bool isPiece = variable.name.find(kPieceMark) != std::string::npos;
  bool isTyped = false;
  Array array{.name = symbol.name, .ptxName = variable.name, .kind = *arrayKindOf(variable), .shape = {variable.bytes}};
  unsigned ordinal = 0;
  for (const Reading& reading : readings) {
    if (reading.site->kernel || reading.site->declarators.front().name != symbol.name) continue;
    const ProbedType& type = reading.types.front();
    // An extern array belongs to its namespace, wherever it is declared.
    if (!variable.isExtern && (scopeOf(reading.symbol) != scopeOf(symbol) || ordinal++ != symbol.ordinal)) continue;
    if (type.totalBytes() != variable.bytes && !isPiece) continue;
    const Declarator& declarator = reading.site->declarators.front();
    array.type = elementTypeOf(type, declarator, reading.site->inTemplate);
    if (!variable.isExtern) array.shape = type.dimensions();
    array.line = reading.site->inUserFile ? declarator.line : 0;
    isTyped = true;
    break;
  }
  narrowToPiece(array, variable, isTyped);
  return array;
}

}  // namespace gridlens::cuda
