#include "core/languages/cuda/kernel_lookup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/words.hpp"
#include "core/languages/cuda/mangled_name.hpp"

namespace gridlens::cuda {
namespace {

bool isKernelTemplate(const syntax::Node& node) { return node.isKernel() && node.has(syntax::kTemplate); }

/// How many arguments stand between a template's angle brackets.
std::size_t countArguments(std::string_view list) {
  std::size_t count = list.empty() ? 0 : 1;
  int depth = 0;
  for (const char c : list) {
    depth += static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')');
    if (c == ',' && depth <= 0) ++count;
  }
  return count;
}

/// What the arguments say the template parameter `name` is. A buffer counts before a number, which converts.
std::string deduce(const std::string& name, const std::vector<const syntax::Node*>& parameters,
                   const Experiment& experiment, const std::vector<ArgumentValue>& arguments) {
  std::string deduced;
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    if (parameters[i]->type.spelling != name) continue;
    if (arguments[i].buffer) {
      return experiment.buffers[*arguments[i].buffer].type.spelling + (parameters[i]->type.isIndirect() ? "" : "*");
    }
    deduced = std::holds_alternative<double>(arguments[i].value) ? "double" : "int";
  }
  return deduced;
}

/// Higher is better; negative where the call is impossible.
int fit(const Kernel& kernel, const Experiment& experiment, const std::vector<ArgumentValue>& arguments) {
  if (!kernel.parameters || kernel.parameters->size() != arguments.size()) return -1;
  int score = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = (*kernel.parameters)[i];
    const ArgumentValue& argument = arguments[i];
    if (parameter.isPointer != (argument.buffer || argument.isNull)) return -1;
    if (argument.buffer) {
      score += 4 * (parameter.type.scalar == experiment.buffers[*argument.buffer].type.scalar);
    } else {
      const bool isFraction = std::holds_alternative<double>(argument.value);
      score += parameter.type.isFloating() == isFraction;
      score += parameter.type.scalar == (isFraction ? Scalar::F64 : Scalar::I32);
    }
  }
  return score;
}

std::string signatureOf(const Kernel& kernel) {
  std::string list;
  for (const KernelParameter& parameter : kernel.parameters.value_or(std::vector<KernelParameter>())) {
    list += fmt::format("{}{}{}{}", list.empty() ? "" : ", ", parameter.isConst ? "const " : "",
                        parameter.type.spelling, parameter.isPointer ? "*" : "");
  }
  return fmt::format("{}({})", kernel.name, list);
}

std::string whyUnknown(const std::string& name, const Compiled& compiled) {
  for (const syntax::Node* function : compiled.tree->functions()) {
    if (!namesEntity(name, function->qualifiedName())) continue;
    if (isKernelTemplate(*function)) return fmt::format("{0} is a template: write its arguments, {0}<…><<<…>>>", name);
    if (function->isKernel()) continue;
    return fmt::format("{} on line {} is not a kernel: declare it __global__", name, function->line);
  }
  return fmt::format("there is no kernel named {}; {}", name, listKernels(compiled));
}

}  // namespace

std::optional<std::string> instanceFor(const syntax::Tree& tree, const Experiment& experiment, std::size_t launch) {
  const std::string& written = experiment.launches[launch].kernel;
  const std::string name = withoutTemplateArguments(written);
  const syntax::Node* found = nullptr;
  for (const syntax::Node& node : tree.nodes) {
    if (!node.isKernel() || !namesEntity(name, node.qualifiedName())) continue;
    // A specialisation has no parameters of its own.
    const bool isPlain = !isKernelTemplate(node) && !tree.textOf(node).starts_with("template");
    if (isPlain && name == written) return {};
    if (isKernelTemplate(node) && (!found || (node.qualifiedName() == name && found->qualifiedName() != name)))
      found = &node;
  }
  if (!found) return name == written ? std::nullopt : std::optional(written);

  const std::string_view given = name == written ? "" : std::string_view(written).substr(written.find('<') + 1);
  std::string arguments(trimmed(given.substr(0, given.rfind('>'))));
  const auto templateParameters = found->childrenOf(syntax::Kind::TemplateParameter);
  for (std::size_t i = countArguments(arguments); i < templateParameters.size(); ++i) {
    const syntax::Node& parameter = *templateParameters[i];
    const std::string type =
        deduce(parameter.name, found->childrenOf(syntax::Kind::Parameter), experiment, experiment.arguments[launch]);
    if (type.empty() && arguments.empty() && parameter.initializerText.empty()) return {};
    if (type.empty()) break;
    appendListed(arguments, type);
  }
  return fmt::format("{}<{}>", found->qualifiedName(), arguments);
}

const Kernel& findKernel(const Compiled& compiled, const Experiment& experiment, std::size_t launch) {
  const Launch& wanted = experiment.launches[launch];
  std::vector<const Kernel*> named;
  for (const Kernel& kernel : compiled.kernels) {
    // The PTX name of an extern "C" kernel does not tell its namespace.
    const bool declaredSo = kernel.declaration && kernel.name == kernel.entry &&
                            namesEntity(wanted.kernel, kernel.declaration->qualifiedName());
    if (declaredSo || namesEntity(wanted.kernel, kernel.name)) named.push_back(&kernel);
  }
  if (named.empty()) throw Error(whyUnknown(wanted.kernel, compiled), experiment.file, wanted.line);
  if (named.size() == 1) return *named.front();

  const auto rank = [&](const Kernel* kernel) {
    const int score = fit(*kernel, experiment, experiment.arguments[launch]);
    return std::tuple(score >= 0, kernel->name == wanted.kernel, score);
  };
  std::ranges::stable_sort(named, std::greater(), rank);
  const bool fits = std::get<0>(rank(named[0]));
  if (fits && rank(named[0]) != rank(named[1])) return *named.front();
  std::string list;
  for (const Kernel* kernel : named) appendListed(list, signatureOf(*kernel));
  throw Error(fmt::format("the arguments fit {} of the kernels named {}: {}", fits ? "more than one" : "none",
                          wanted.kernel, list),
              experiment.file, wanted.line);
}

std::string listKernels(const Compiled& compiled) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const Kernel& kernel : compiled.kernels) {
    if (kernel.name.find('<') == std::string::npos) add(kernel.name);
  }
  for (const syntax::Node& node : compiled.tree->nodes) {
    if (isKernelTemplate(node))
      add(node.qualifiedName() + "<…>");
    else if (node.isKernel() && !compiled.module)
      add(node.qualifiedName());
  }
  if (names.empty()) return "the source has no __global__ function";
  std::string list = names.size() == 1 ? "the only kernel is " : "the kernels are ";
  for (const std::string& name : names) list += (&name == names.data() ? "" : ", ") + name;
  return list;
}

}  // namespace gridlens::cuda
