#include "core/languages/python/triton_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/directives/numbers.hpp"
#include "core/languages/python/triton_compiler.hpp"
#include "core/languages/python/triton_proposal.hpp"

namespace gridlens::python {
namespace {

/// "i32", "u8", "fp32" and the like.
ElementType scalarTypeOf(const std::string& name) {
  const std::string bits = name.substr(name.find_first_of("0123456789"));
  const std::string spelling = bits == "1"      ? "bool"
                               : name == "fp32" ? "float"
                               : name == "fp64" ? "double"
                                                : fmt::format("{}int{}_t", name.starts_with('u') ? "u" : "", bits);
  ElementType type = elementTypeNamed(spelling).value();
  type.spelling = name;
  return type;
}

/// Triton gives each kernel a module of its own, and a plan has one.
class Linker {
 public:
  explicit Linker(const std::string& file)
      : m_userName(std::filesystem::path(file.empty() ? "untitled.py" : file).filename()) {}

  /// Gives the name of its entry in the whole.
  std::string add(const std::shared_ptr<const TritonKernel>& kernel) {
    const auto [known, isNew] = m_entries.emplace(kernel, fmt::format("{}${}", kernel->entry, m_entries.size()));
    if (!isNew) return known->second;
    ptx::Module part = ptx::parse(kernel->ptx);
    const std::string suffix = known->second.substr(kernel->entry.size());
    makeNamesUnique(part, suffix);
    const int firstLocation = static_cast<int>(m_whole.locations.size());
    for (ptx::Location location : part.locations) {
      location.file = numberOf(part.files[location.file]);
      if (location.inlinedAt >= 0) location.inlinedAt += firstLocation;
      m_whole.locations.push_back(location);
    }
    for (ptx::Function& function : part.functions) {
      for (ptx::Instruction& instruction : function.body)
        if (instruction.location >= 0) instruction.location += firstLocation;
      m_whole.functions.push_back(std::move(function));
    }
    std::ranges::move(part.variables, std::back_inserter(m_whole.variables));
    m_whole.target = part.target;
    m_whole.text += part.text;
    return known->second;
  }

  std::shared_ptr<const ptx::Module> take() { return std::make_shared<const ptx::Module>(std::move(m_whole)); }

 private:
  static void rename(ptx::Operand& operand, const std::vector<std::string>& names, const std::string& suffix) {
    if (std::ranges::count(names, operand.name) != 0) operand.name += suffix;
    for (ptx::Operand& item : operand.items) rename(item, names, suffix);
  }

  static void makeNamesUnique(ptx::Module& part, const std::string& suffix) {
    std::vector<std::string> names;
    const auto claim = [&](std::string& name) {
      names.push_back(name);
      name += suffix;
    };
    for (ptx::Variable& variable : part.variables) claim(variable.name);
    for (ptx::Function& function : part.functions)
      if (function.isDefined) claim(function.name);
    for (ptx::Function& function : part.functions)
      for (ptx::Instruction& instruction : function.body)
        for (ptx::Operand& operand : instruction.operands) rename(operand, names, suffix);
  }

  /// The user's file is 1, and Triton's own are all 2.
  int numberOf(const std::string& file) {
    const int number = std::filesystem::path(file).filename() == m_userName ? 1 : 2;
    m_whole.files.emplace(number, file);
    return number;
  }

  std::filesystem::path m_userName;
  std::map<std::shared_ptr<const TritonKernel>, std::string> m_entries;
  ptx::Module m_whole;
};

void bindLaunch(Experiment& experiment, std::size_t index, const TritonKernel& kernel) {
  const LaunchDirective& directive = experiment.directives.launches[index];
  Meta meta = kernel.numbers;
  std::map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < directive.arguments.size(); ++at) {
    const std::string& name = directive.keywords[at].empty() ? kernel.names.at(at) : directive.keywords[at];
    positions[name] = at;
    if (meta.contains(name)) meta[name] = experiment.arguments[index][at].value;
  }
  evaluateTritonGrid(experiment, index, meta);

  Launch& launch = experiment.launches[index];
  launch.block = {kernel.threads};
  launch.sharedBytes = kernel.sharedBytes;
  for (const auto& [name, value] : meta)
    if (const auto* number = std::get_if<std::int64_t>(&value)) launch.constants[name] = *number;
  for (const auto& [name, type] : kernel.types) {
    Argument argument{name};
    const bool isGiven = positions.contains(name);
    const ArgumentValue given =
        isGiven ? experiment.arguments[index][positions[name]] : ArgumentValue{.value = meta[name]};
    if (isGiven) argument.text = directive.textOf(directive.arguments[positions[name]].span);
    if (given.buffer.has_value() != type.starts_with('*'))
      throw Error(fmt::format("the parameter '{}' is {}, and cannot take {}", name, type, argument.text),
                  experiment.file, directive.line);
    if (given.buffer) {
      argument.array = given.buffer;
      argument.type = experiment.buffers[*given.buffer].type;
      argument.byteOffset = static_cast<std::int64_t>(static_cast<std::uint64_t>(std::get<std::int64_t>(given.value)) *
                                                      argument.type.bytes);
    } else {
      argument.type = scalarTypeOf(type);
      argument.bytes.resize(argument.type.bytes);
      storeValue(argument.type.scalar, given.value, argument.bytes.data());
    }
    launch.arguments.push_back(std::move(argument));
  }
  const Argument scratch{.name = "(scratch)", .bytes = std::vector<std::byte>(sizeof(std::uint64_t))};
  launch.arguments.insert(launch.arguments.end(), kernel.hiddenParameters, scratch);
}

Directives directivesOf(const Source& source, const syntax::Tree& tree, std::string& proposal) {
  if (!parseDirectives(source.text, source.file).empty())
    return parseDirectives(source.text, source.file, source.launches);
  proposal = proposeTritonDirectives(tree);
  // The import tells the language.
  return parseDirectives(proposal + "import triton\n", source.file, source.launches).withoutLines();
}

}  // namespace

LaunchPlan planTriton(const Source& source, const std::stop_token& stop) {
  LaunchPlan plan{.file = source.file, .source = source.text};
  const auto tree = syntax::parsePython(source.file, source.text, stop);
  Experiment experiment = evaluateExperiment(source, directivesOf(source, *tree, plan.proposal));
  if (experiment.launches.empty())
    throw Error("no directive launches a @triton.jit function: add a line like #@ kernel[(4,)](…)", source.file);
  Linker linker(source.file);
  for (std::size_t index = 0; index < experiment.launches.size(); ++index) {
    const auto kernel = compileTritonLaunch(source, experiment, index, stop);
    bindLaunch(experiment, index, *kernel);
    experiment.launches[index].entry = linker.add(kernel);
  }
  fillArrays(experiment, stop);
  plan.module = linker.take();
  plan.arrays = experiment.buffers;
  completePlan(plan, std::move(experiment));
  return plan;
}

}  // namespace gridlens::python
