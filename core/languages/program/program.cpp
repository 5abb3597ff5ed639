#include "core/languages/program/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/languages/cuda/mangled_name.hpp"
#include "core/languages/cuda/probes.hpp"
#include "core/languages/program/build_log.hpp"
#include "core/languages/program/call_text.hpp"
#include "core/languages/program/host_variables.hpp"
#include "core/languages/program/nvcc.hpp"
#include "core/languages/program/recompile.hpp"

namespace gridlens::program {
namespace {

/// Asks addr2line, once for each address.
class LineFinder {
 public:
  LineFinder(std::string executable, std::string path, std::stop_token stop)
      : m_executable(std::move(executable)), m_prefix(std::move(path) + ':'), m_stop(std::move(stop)) {}

  int operator()(const std::vector<std::uint64_t>& stack) {
    learn(stack);
    for (const std::uint64_t address : stack)
      if (const int line = m_lines[address - 1]) return line;
    return 0;
  }

 private:
  /// A return address lies after its call.
  void learn(const std::vector<std::uint64_t>& stack) {
    constexpr std::uint64_t kProgramEnd = std::uint64_t{1} << 32;  // Shared libraries lie far above.
    Command command{.words = {"addr2line", "--inlines", "--addresses", "-e", m_executable}};
    const std::size_t options = command.words.size();
    for (const std::uint64_t address : stack)
      if (m_lines.try_emplace(address - 1).second && address < kProgramEnd)
        command.words.push_back(fmt::format("{:#x}", address - 1));
    if (command.words.size() == options || !findProgram(command.words[0])) return;
    const std::string answer = runProcess(command, m_stop).output;
    std::uint64_t address = 0;
    for (const Span& span : splitLines(answer)) {
      const std::string_view line = span.in(answer);
      if (line.starts_with("0x"))
        std::from_chars(line.begin() + 2, line.end(), address, 16);
      else if (line.starts_with(m_prefix) && m_lines[address] == 0)
        std::from_chars(line.begin() + m_prefix.size(), line.end(), m_lines[address]);
    }
  }

  std::string m_executable;
  std::string m_prefix;
  std::stop_token m_stop;
  std::map<std::uint64_t, int> m_lines;
};

bool isOfLibrary(std::string_view name) {
  return name.starts_with("thrust::") || name.starts_with("cub::") || name.starts_with("cuda::");
}

/// "cub::DeviceReduceKernel", without the inner namespaces and the page of template arguments.
std::string shortName(const std::string& name) {
  const std::string plain = cuda::withoutTemplateArguments(name);
  return plain.substr(0, plain.find("::")) + plain.substr(plain.rfind("::"));
}

/// nvcc's code is what runs. NVRTC compiles the kernels once more, to tell names and types as it does for any file.
class Describer {
 public:
  Describer(const Source& source, std::stop_token stop) : m_source(source), m_stop(std::move(stop)) {}

  HostModule describe(const Build& built) const {
    ptx::Module code = ptx::parse(built.ptx);
    cuda::Compiled plain;
    const auto tree = syntax::parse(compilerInput(m_source), m_stop);
    cuda::Probes(*tree).read(code, plain);
    const auto typed = compileForTypes(plain.kernels);

    HostModule module;
    for (const auto& [number, name] : code.files)
      if (name == tree->files.front().path) module.userFile = number;
    module.module = std::make_shared<const ptx::Module>(std::move(code));
    for (const Array& variable : plain.variables) {
      const Array* twin = findTwin(typed->variables, &Array::ptxName, variable.ptxName);
      if (!twin && isOfLibrary(cuda::readSymbolName(variable.ptxName).qualified)) continue;
      module.variables.emplace_back(twin && twin->bytes() == variable.bytes() ? *twin : variable).ptxName =
          variable.ptxName;
    }
    auto resources = readResources(built.log);
    for (const cuda::Kernel& kernel : plain.kernels) {
      const cuda::Kernel* twin = findTwin(typed->kernels, &cuda::Kernel::entry, kernel.entry);
      HostKernel& known = module.kernels[kernel.entry] = {.name = kernel.name,
                                                          .isLibrary = isOfLibrary(kernel.name),
                                                          .registers = resources[kernel.entry].registers,
                                                          .sharedBytes = resources[kernel.entry].sharedBytes};
      if (known.isLibrary)
        known.name = shortName(kernel.name);
      else
        known.parameters =
            (twin && twin->isProbed ? *twin : kernel).parameters.value_or(std::vector<KernelParameter>());
    }
    return module;
  }

 private:
  /// Without a module if NVRTC cannot take the kernels.
  std::shared_ptr<const cuda::Compiled> compileForTypes(const std::vector<cuda::Kernel>& kernels) const {
    std::vector<std::string> instances;
    for (const cuda::Kernel& kernel : kernels)
      if (kernel.name.ends_with('>') && !isOfLibrary(kernel.name)) instances.push_back(kernel.name);
    auto compiled = cuda::compile(m_source, instances, m_stop);
    std::vector<std::string> nameable;  // A lambda's type is not.
    for (std::size_t index = 0; index < instances.size(); ++index)
      if (compiled->instanceErrors[index].empty()) nameable.push_back(instances[index]);
    return nameable == instances ? compiled : cuda::compile(m_source, nameable, m_stop);
  }

  const Source& m_source;
  std::stop_token m_stop;
};

}  // namespace

bool isWholeProgram(const Source& source) try {
  if (!source.launches.empty() || !parseDirectives(source.text).empty()) return false;
  const auto tree = syntax::parse(compilerInput(source));
  return std::ranges::any_of(tree->functions(),
                             [](const syntax::Node* each) { return each->qualifiedName() == "main"; });
} catch (const Error&) {
  return false;  // A malformed directive or an unreadable header, which makePlan reports.
}

HostModule describeModule(const Source& source, std::string ptx, std::string log, const std::stop_token& stop) {
  return Describer(source, stop).describe({.ptx = std::move(ptx), .log = std::move(log)});
}

Host makeHost(const Source& source, const std::stop_token& stop) {
  const auto tree = syntax::parse(compilerInput(source), stop);
  const std::string& path = tree->files.front().path;
  const Build built = build(source, *tree, stop);
  Host host{.command = {.words = {built.executable}},
            .plan = {.file = source.file, .source = source.text},
            .modules = {Describer(source, stop).describe(built)},
            .lineOf = LineFinder(built.executable, path, stop),
            .files = std::make_shared<Folder>(built.folder)};
  host.variableAt = [executable = built.executable, variables = std::optional<HostVariables>()](
                        std::uint64_t address, const HostFrame& frame) mutable {
    if (!variables) variables.emplace(executable);
    return variables->find(address, frame);
  };
  host.callAt = [tree, calls = std::map<std::pair<int, std::string>, std::optional<CallText>>()](
                    int line, std::string_view prefix) mutable {
    const auto [call, isNew] = calls.try_emplace({line, std::string(prefix)});
    if (isNew) call->second = readCall(*tree, line, prefix);
    return call->second;
  };
  const auto pinsInPlace = [](const syntax::File& file) {
    return file.text.find("cudaHostRegister") != std::string::npos;
  };
  if (std::ranges::any_of(tree->files, pinsInPlace)) host.command.environment = {"GRIDLENS_PADS_BLOCKS=1"};
  host.plan.warnings = readCompilerLog(built.log, path, source.file);
  return host;
}

}  // namespace gridlens::program
