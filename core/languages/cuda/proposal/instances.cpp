#include "core/languages/cuda/proposal/instances.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/words.hpp"

namespace gridlens::cuda {
namespace {

std::string madeUpArgument(const syntax::Node& kernel, const syntax::Node& parameter) {
  using syntax::Kind;
  if (parameter.type.base == syntax::Type::Base::Unknown) {
    const auto isElement = [&](const syntax::Node* each) {
      return each->type.spelling == parameter.name && each->type.pointers > 0;
    };
    return std::ranges::any_of(kernel.childrenOf(Kind::Parameter), isElement) ? "float" : "";
  }
  if (parameter.type.base == syntax::Type::Base::Bool) return "true";
  if (!elementTypeNamed(parameter.type.spelling)) return "";
  const auto holds = [&](const char* part) { return parameter.name.find(part) != std::string::npos; };
  const bool hasRows = std::ranges::count(kernel.all(Kind::Member), "y", &syntax::Node::name) > 0;
  const Meaning meaning = meaningOf(parameter.name);
  if (meaning == Meaning::Block || meaning == Meaning::Bins) return hasRows ? "16" : "256";
  if (holds("TILE") || holds("ile") || holds("BLOCK") || holds("lock")) return "16";
  return meaning == Meaning::Mask ? "3" : meaning <= Meaning::Pitch ? "32" : "1";
}

/// Whether device code can name it. A wrapper's `T` or `scalar_t` it cannot.
bool isKnownType(const syntax::Tree& tree, const std::string& text) {
  const std::string_view last = std::string_view(text).substr(text.rfind(':', text.find('<')) + 1);
  const std::string_view name = last.substr(0, last.find('<'));
  const auto declaresIt = [&](const syntax::Node& node) {
    return node.isDeclaration() && node.name == name && node.enclosing(syntax::Kind::Function) == nullptr;
  };
  const bool isVector = !name.empty() && name.back() >= '2' && name.back() <= '4' && name.size() > 3;
  return elementTypeNamed(name) || isVector || name == "half" || name.starts_with("__") || tree.macros.contains(name) ||
         std::ranges::any_of(tree.nodes, declaresIt);
}

std::optional<std::int64_t> numberOf(const Source& source, const std::string& expression,
                                     const written::Definitions& definitions) try {
  std::string text;
  for (const written::Constant& constant : written::constantsFor({expression}, definitions))
    if (!constant.value.empty()) text += constant.directive();
  const Value value = evaluateExperiment(source, parseDirectives(text)).valueOf(expression);
  return std::holds_alternative<std::int64_t>(value) ? std::optional(std::get<std::int64_t>(value)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

Instance instanceOf(const Source& source, const syntax::Tree& tree, const syntax::Node& kernel,
                    written::WrittenLaunch* launch) {
  Instance instance;
  std::vector<std::string> arguments;
  written::Renaming earlier;
  for (const syntax::Node* parameter : kernel.childrenOf(syntax::Kind::TemplateParameter)) {
    const bool isWritten = launch != nullptr && arguments.size() < launch->templateArguments.size();
    const written::Part given = isWritten ? launch->templateArguments[arguments.size()] : written::Part();
    const bool isNumber = elementTypeNamed(parameter->type.spelling).has_value();
    std::optional<std::int64_t> number;
    if (isNumber && isWritten) number = numberOf(source, given.value, launch->definitions);
    std::string argument = written::renamed(parameter->initializerText, earlier);
    if (argument.empty()) argument = madeUpArgument(kernel, *parameter);
    if (!isNumber && isWritten && isKnownType(tree, given.text)) argument = given.text;
    if (isNumber && !number) {
      number = numberOf(source, argument, {});
      if (written::namesIn(given.value).contains(given.value)) launch->definitions[given.value] = {argument};
    }
    if (number) {
      instance.numbers[parameter->name] = *number;
      argument =
          parameter->type.base == syntax::Type::Base::Bool ? fmt::format("{}", *number != 0) : std::to_string(*number);
    }
    if (argument.empty()) return {};
    arguments.push_back(earlier[parameter->name] = argument);
  }
  instance.name = fmt::format("{}<{}>", kernel.qualifiedName(), joined(arguments));
  return instance;
}

}  // namespace gridlens::cuda
