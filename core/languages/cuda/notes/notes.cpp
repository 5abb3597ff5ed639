#include "core/languages/cuda/notes/notes.hpp"

#include "core/engine/gpu/backend.hpp"
#include "core/languages/cuda/notes/expression_wrapper.hpp"
#include "core/languages/cuda/notes/macro_uses.hpp"

namespace gridlens::cuda {
namespace {

std::vector<const syntax::Node*> deviceFunctionsOf(const syntax::Tree& tree) {
  std::vector<const syntax::Node*> functions = tree.functions();
  std::erase_if(functions, [](const syntax::Node* each) { return !each->has(syntax::kGlobal | syntax::kDevice); });
  return functions;
}

}  // namespace

NotedSource addNotes(const Source& source, NoteReach reach, const std::stop_token& stop) {
  syntax::Input input{source.file, source.text, source.includeFolders, source.defines};
  input.architecture = source.architecture == gpu::kPresentArchitecture ? gpu::presentArchitecture(input.architecture)
                                                                        : source.architecture;
  auto tree = syntax::parse(input, stop);
  const auto filesInReach = [&] { return reach == NoteReach::OwnFile ? 1 : tree->files.size(); };
  const auto edit = [&](std::size_t file, TextEdits edits) {
    if (edits.empty()) return;
    if (file == 0) {
      input.text = applyEdits(input.text, std::move(edits));
    } else {
      input.headers[tree->files[file].path] = applyEdits(tree->files[file].text, std::move(edits));
    }
  };

  const std::vector<TextEdits> expansions = expandMacros(input, *tree, deviceFunctionsOf(*tree), stop);
  for (std::size_t file = 0; file < filesInReach(); ++file) edit(file, expansions[file]);
  tree = syntax::parse(input, stop);

  NotedSource noted{source};
  const std::vector<const syntax::Node*> functions = deviceFunctionsOf(*tree);
  for (std::size_t file = 0; file < filesInReach(); ++file)
    edit(file, wrapExpressions(*tree, functions, file, noted.notes));
  noted.source.text = std::move(input.text);
  noted.headers = std::move(input.headers);
  return noted;
}

}  // namespace gridlens::cuda
