#include "core/languages/cuda/compiled.hpp"

#include <algorithm>

#include "core/compiler/nvrtc.hpp"
#include "core/compiler/recent_cache.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/languages/cuda/compiler_log.hpp"
#include "core/languages/cuda/probes.hpp"
#include "core/languages/cuda/step_marks.hpp"
#include "core/languages/cuda/unset_variables.hpp"

namespace gridlens::cuda {
namespace {

int findUserFile(const ptx::Module& module, const std::string& path) {
  for (const auto& [number, name] : module.files) {
    if (name == path) return number;
  }
  return 0;  // All the code is in headers, so no line is the user's.
}

}  // namespace

std::shared_ptr<const Compiled> compile(const Source& source, const std::vector<std::string>& instances,
                                        const std::stop_token& stop, const HeaderTexts& headers) {
  if (source.architecture == gpu::kPresentArchitecture) {
    // Finding the GPU takes about as long as a compile, so the usual one goes ahead meanwhile.
    Source usual = source;
    usual.architecture = Source{}.architecture;
    compile(usual, instances, stop, headers);
    usual.architecture = gpu::presentArchitecture(usual.architecture);
    return compile(usual, instances, stop, headers);
  }
  syntax::Input input = compilerInput(source);
  input.headers = headers;
  if (source.marksSteps) input.text = withMacrosExpanded(input, stop);
  auto tree = syntax::parse(input, stop);
  static RecentCache<Compiled> cache;
  std::string key = worker::packed(input.file, input.includeFolders, input.defines, input.architecture, source.debug,
                                   source.marksSteps, instances);
  for (const syntax::File& file : tree->files) key += worker::packed(file.path, file.text);
  if (auto cached = cache.find(key)) return cached;

  const Probes probes(*tree);
  worker::CompileAnswer answer;
  if (source.debug) {
    std::vector<TextEdits> edits =
        source.marksSteps ? std::vector<TextEdits>{markSteps(*tree, instances)} : hideUnsetVariables(*tree, instances);
    edits.resize(tree->files.size());
    if (!std::ranges::all_of(edits, &TextEdits::empty)) {
      for (std::size_t file = 0; file < probes.edits().size(); ++file)
        edits[file].insert(edits[file].end(), probes.edits()[file].begin(), probes.edits()[file].end());
      answer = compileDeviceCode(input, *tree, {true, instances, std::move(edits)}, stop);
    }
  }
  if (answer.ptx.empty()) answer = compileDeviceCode(input, *tree, {source.debug, instances, probes.edits()}, stop);
  const bool blamesProbe = answer.ptx.empty() && answer.log.find("__gridlens") != std::string::npos;
  if (blamesProbe) answer = compileDeviceCode(input, *tree, {source.debug, instances}, stop);

  auto compiled = std::make_shared<Compiled>(Compiled{tree});
  if (!answer.ptx.empty()) {
    ptx::Module module = ptx::parse(std::move(answer.ptx));
    probes.read(module, *compiled);
    compiled->userFile = findUserFile(module, tree->files.front().path);
    compiled->module = std::make_shared<const ptx::Module>(std::move(module));
    compiled->instances = std::move(answer.loweredNames);
  }
  compiled->instanceErrors.resize(instances.size());
  readCompilerLog(answer.log, source.file, *compiled);
  cache.add(std::move(key), compiled);
  return compiled;
}

}  // namespace gridlens::cuda
