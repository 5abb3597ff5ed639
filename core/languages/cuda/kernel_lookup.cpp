#include "core/languages/cuda/kernel_lookup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/words.hpp"
#include "core/languages/cuda/mangled_name.hpp"

namespace gridlens::cuda {
namespace {

bool isKernelTemplate(const Declaration& declaration) {
  return declaration.kind == Declaration::Kind::Kernel && declaration.isTemplate();
}

/// What the arguments say the template parameter `name` is. A buffer counts before a number, which converts.
std::string deduce(const std::string& name, const std::vector<Declarator>& parameters, const Experiment& experiment,
                   const std::vector<ArgumentValue>& arguments) {
  std::string deduced;
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
    if (parameters[i].type != name) continue;
    if (arguments[i].buffer) {
      return experiment.buffers[*arguments[i].buffer].type.spelling + (parameters[i].stars == 0 ? "*" : "");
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

std::string whyUnknown(const std::string& name, const Compiled& compiled, const Outline& outline) {
  for (const Declaration& declaration : outline) {
    if (!declaration.body || !namesEntity(name, declaration.qualifiedName())) continue;
    if (isKernelTemplate(declaration))
      return fmt::format("{0} is a template: write its arguments, {0}<…><<<…>>>", name);
    if (declaration.kind == Declaration::Kind::Kernel) continue;
    return fmt::format("{} on line {} is not a kernel: declare it __global__", name, declaration.line);
  }
  return fmt::format("there is no kernel named {}; {}", name, listKernels(compiled, outline));
}

}  // namespace

std::optional<std::string> instanceFor(const SourceFiles& sources, const Outline& outline, const Experiment& experiment,
                                       std::size_t launch) {
  const std::string& written = experiment.launches[launch].kernel;
  const std::string name = withoutTemplateArguments(written);
  const Declaration* found = nullptr;
  for (const Declaration& declaration : outline) {
    if (declaration.kind != Declaration::Kind::Kernel || !namesEntity(name, declaration.qualifiedName())) continue;
    if (!declaration.templateParameters && name == written) return {};
    if (declaration.isTemplate() && (!found || declaration.qualifiedName() == name)) found = &declaration;
  }
  if (!found) return name == written ? std::nullopt : std::optional(written);

  const std::string_view given = name == written ? "" : std::string_view(written).substr(written.find('<') + 1);
  std::string arguments(trimmed(given.substr(0, given.rfind('>'))));
  const Code givenCode{tokenizeCpp(arguments)};
  const std::size_t givenCount = givenCode.split({0, givenCode.size()}).size();
  const Code& code = sources.files[found->file].code;
  const std::vector<TokenRange> templateParameters = code.split(*found->templateParameters);
  for (std::size_t i = givenCount; i < templateParameters.size(); ++i) {
    const Declarator parameter = readDeclarator(code, templateParameters[i], false);
    const std::string type =
        deduce(parameter.name, parametersOf(sources, *found), experiment, experiment.arguments[launch]);
    if (type.empty() && arguments.empty() && parameter.initializer.empty()) return {};
    if (type.empty()) break;
    appendListed(arguments, type);
  }
  return fmt::format("{}<{}>", found->qualifiedName(), arguments);
}

const Kernel& findKernel(const Compiled& compiled, const Outline& outline, const Experiment& experiment,
                         std::size_t launch) {
  const Launch& wanted = experiment.launches[launch];
  std::vector<const Kernel*> named;
  for (const Kernel& kernel : compiled.kernels) {
    // The PTX name of an extern "C" kernel does not tell its namespace.
    const bool declaredSo = kernel.declaration && kernel.name == kernel.entry &&
                            namesEntity(wanted.kernel, outline[*kernel.declaration].qualifiedName());
    if (declaredSo || namesEntity(wanted.kernel, kernel.name)) named.push_back(&kernel);
  }
  if (named.empty()) throw Error(whyUnknown(wanted.kernel, compiled, outline), experiment.file, wanted.line);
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

std::string listKernels(const Compiled& compiled, const Outline& outline) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const Kernel& kernel : compiled.kernels) {
    if (kernel.name.find('<') == std::string::npos) add(kernel.name);
  }
  for (const Declaration& declaration : outline) {
    if (isKernelTemplate(declaration)) add(declaration.qualifiedName() + "<…>");
    if (declaration.kind == Declaration::Kind::Kernel && !declaration.templateParameters && !compiled.module) {
      add(declaration.qualifiedName());
    }
  }
  if (names.empty()) return "the source has no __global__ function";
  std::string list = names.size() == 1 ? "the only kernel is " : "the kernels are ";
  for (const std::string& name : names) list += (&name == names.data() ? "" : ", ") + name;
  return list;
}

}  // namespace gridlens::cuda
