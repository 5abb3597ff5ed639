#include "core/languages/cudalink/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/directives/numbers.hpp"
#include "core/platform/files.hpp"

namespace gridlens::cudalink {
namespace {

constexpr std::uint64_t kDefaultBlock = 256;

std::string_view wordOf(const Term& term) { return term.text() ? term.text()->value : term.name(); }
Terms itemsOf(const Term& term) { return term.list() ? term.list()->arguments : Terms{term}; }

/// The real and the imaginary part have this type.
ElementType partOf(const ElementType& complex) {
  return *elementTypeNamed(complex.bytes == 2 * sizeof(float) ? "float" : "double");
}

ArgumentSpec readSpec(const Term& term, bool isSingle) {
  const Terms parts = itemsOf(term);
  ArgumentSpec spec{.kind = term.list() ? ArgumentSpec::Kind::List : ArgumentSpec::Kind::Number, .text = brief(term)};
  const auto refusal = [&] {
    return Error(spec.text + R"( is not an argument type; write _Integer, _Real, "Float" or the like for a number, )" +
                 R"(and {type, rank, "Input" | "Output" | "InputOutput"} for a list)");
  };
  if (parts.empty() || parts.size() > 3) throw refusal();
  if (wordOf(parts[0]) == "Shared" || wordOf(parts[0]) == "Local") {
    spec.kind = ArgumentSpec::Kind::SharedMemory;
    if (parts.size() == 1) return spec;
  }
  const bool isShared = spec.kind == ArgumentSpec::Kind::SharedMemory;
  const auto type = typeNamed(parts[isShared ? 1 : 0], isSingle);
  if (!type) throw refusal();
  spec.type = *type;
  for (std::size_t at = isShared ? 2 : 1; at < parts.size(); ++at) {
    const std::string_view word = wordOf(parts[at]);
    if (parts[at].integer())
      spec.rank = *parts[at].integer();
    else if (word == "Input" || word == "Output")
      spec.role = word == "Input" ? Role::In : Role::Out;
    else if (word != "_" && word != "InputOutput")
      throw refusal();
  }
  return spec;
}

void readOption(std::string_view name, const Term& value, KernelSource& source) {
  if (name == "TargetPrecision") source.isSingle = wordOf(value) == "Single";
  for (const Term& item : itemsOf(value)) {
    if (name == "IncludeDirectories" && item.text()) source.includeFolders.push_back(item.text()->value);
    if (name != "Defines") continue;
    const Call* rule = item.call("Rule");
    std::string define = rule && rule->arguments.size() == 2
                             ? toString(rule->arguments[0]) + "=" + toString(rule->arguments[1])
                             : toString(item);
    std::ranges::replace(define, '\n', ' ');
    const std::size_t equals = define.find('=');
    source.defines.emplace_back(define.substr(0, equals),
                                equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
}

void readSource(const Term& given, int line, const std::string& snippet, KernelSource& source) {
  const std::filesystem::path folder = std::filesystem::absolute(snippet.empty() ? "." : snippet).parent_path();
  for (std::string& include : source.includeFolders) include = folder / include;
  if (given.text()) {
    source.text = *given.text();
    if (source.text.marks.empty()) source.text.marks = {{0, line}};
    return;
  }
  const Call* file = given.list() ? given.list() : given.call("File");
  if (!file || file->arguments.size() != 1 || !file->arguments[0].text())
    throw Error(fmt::format(R"(the source must be a string, File["name.cu"] or {{"name.cu"}}, not {})", brief(given)));
  const std::filesystem::path path = (folder / file->arguments[0].text()->value).lexically_normal();
  try {
    source.text = {readTextFile(path).text, {{0, line}}};
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.diagnostics().front().message));
  }
  source.path = path;
  source.includeFolders.push_back(path.parent_path());
}

Term loadNumbers(const ElementType& type, std::span<const std::uint64_t> shape, const std::byte*& from) {
  if (!shape.empty() || type.scalar == Scalar::Other) {
    Terms items(shape.empty() ? 2 : shape.front());
    for (Term& item : items)
      item = shape.empty() ? loadNumbers(partOf(type), {}, from) : loadNumbers(type, shape.subspan(1), from);
    return shape.empty() ? makeCall(symbol("Complex"), std::move(items)) : makeList(std::move(items));
  }
  const Cell cell = loadCell(type.scalar, from);
  from += type.bytes;
  return type.isFloating() ? Term{realOf(cell)} : Term{cell};
}

}  // namespace

std::optional<ElementType> typeNamed(const Term& name, bool isSingle) {
  static const std::map<std::string_view, std::string_view> kTypes{{"Integer", "long long"},
                                                                   {"Integer64", "long long"},
                                                                   {"Integer32", "int"},
                                                                   {"Integer16", "short"},
                                                                   {"Bit16", "short"},
                                                                   {"Byte", "char"},
                                                                   {"UnsignedInteger", "unsigned"},
                                                                   {"UnsignedInteger32", "unsigned"},
                                                                   {"UnsignedBit16", "unsigned short"},
                                                                   {"UnsignedByte", "unsigned char"},
                                                                   {"Float", "float"},
                                                                   {"Double", "double"}};
  std::string_view word = wordOf(name);
  if (word.starts_with('_')) word.remove_prefix(1);
  word = word.substr(0, word.find('['));  // A list of vectors is passed as the list of their numbers.
  ElementType real = *elementTypeNamed(isSingle ? "float" : "double");
  real.spelling = "Real_t";
  if (word == "Real") return real;
  if (word == "Complex") return ElementType{Scalar::Other, 2 * real.bytes, "Complex"};
  const auto found = kTypes.find(word);
  if (found == kTypes.end()) return std::nullopt;
  ElementType type = *elementTypeNamed(found->second);
  if (word == "Integer") type.spelling = "mint";
  return type;
}

std::vector<std::uint64_t> sizesOf(const Term& term, std::string_view what) {
  const Terms items = itemsOf(term);
  std::vector<std::uint64_t> sizes;
  for (const Term& item : items)
    if (item.integer() && *item.integer() > 0) sizes.push_back(*item.integer());
  if (sizes.size() != items.size() || sizes.empty() || sizes.size() > 3)
    throw Error(fmt::format("{} must be a positive integer or a list of up to three, not {}", what, brief(term)));
  return sizes;
}

Load readLoad(const Call& call, const std::string& snippet) {
  Load load{.block = {kDefaultBlock}, .line = call.line};
  Terms given;
  for (const Term& argument : call.arguments) {
    const Call* rule = argument.call("Rule");
    if (rule && rule->arguments.size() == 2)
      readOption(wordOf(rule->arguments[0]), rule->arguments[1], load.source);
    else
      given.push_back(argument);
  }
  if (given.size() < 3 || given.size() > 4 || !given[1].text() || !given[2].list())
    throw Error(R"(a load is written CUDAFunctionLoad[source, "kernel", {argument types}, block dimensions])");
  if (!call.spans.empty()) load.spans.assign(call.spans.begin(), call.spans.begin() + std::ssize(given));
  readSource(given[0], call.line, snippet, load.source);
  load.kernel = given[1].text()->value;
  for (const Term& spec : given[2].list()->arguments) load.specs.push_back(readSpec(spec, load.source.isSingle));
  if (given.size() == 4) load.block = sizesOf(given[3], "the block dimensions");
  return load;
}

std::byte* storeNumbers(const Term& term, const ElementType& type, std::byte* to) {
  if (term.list()) {
    for (const Term& item : term.list()->arguments) to = storeNumbers(item, type, to);
    return to;
  }
  if (type.scalar == Scalar::Other) {
    const Call* complex = term.call("Complex");
    const bool isPair =
        complex && complex->arguments.size() == 2 && std::ranges::none_of(complex->arguments, &Term::list);
    return storeNumbers(makeList(isPair ? complex->arguments : Terms{term, {}}), partOf(type), to);
  }
  if (!term.number())
    throw Error(brief(term) + (term.call() ? " is no number: gridlens cannot evaluate it" : " is no number"));
  if (!type.isFloating() && !term.integer()) throw Error(brief(term) + " is no integer");
  storeValue(type.scalar, term.integer() ? Value(*term.integer()) : Value(*term.number()), to);
  return to + type.bytes;
}

Term loadNumbers(const Array& array, const SharedBytes& contents) {
  const SharedBytes held = contents ? contents : std::make_shared<const Bytes>(array.bytes());
  const std::byte* from = held->data();
  return loadNumbers(array.type, array.shape, from);
}

}  // namespace gridlens::cudalink
