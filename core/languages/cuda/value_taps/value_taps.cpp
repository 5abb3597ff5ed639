#include "core/languages/cuda/value_taps/value_taps.hpp"

#include "core/engine/gpu/backend.hpp"
#include "core/languages/cuda/value_taps/condition_wrapper.hpp"
#include "core/languages/cuda/value_taps/expression_wrapper.hpp"
#include "core/languages/cuda/value_taps/macro_uses.hpp"

namespace gridlens::cuda {
namespace {

std::vector<const syntax::Node*> deviceFunctionsOf(const syntax::Tree& tree) {
  std::vector<const syntax::Node*> functions = tree.functions();
  std::erase_if(functions, [](const syntax::Node* each) { return !each->has(syntax::kGlobal | syntax::kDevice); });
  return functions;
}

}  // namespace

TappedSource addValueTaps(const Source& source, TapReach reach, const std::stop_token& stop) {
  syntax::Input input{source.file, source.text, source.includeFolders, source.defines};
  input.architecture = source.architecture == gpu::kPresentArchitecture ? gpu::presentArchitecture(input.architecture)
                                                                        : source.architecture;
  auto tree = syntax::parse(input, stop);
  const auto filesInReach = [&] { return reach == TapReach::OwnFile ? 1 : tree->files.size(); };
  const auto edit = [&](std::size_t file, TextEdits edits) {
    if (edits.empty()) return;
    if (file == 0) {
      input.text = applyEdits(input.text, std::move(edits));
    } else {
      input.headers[tree->files[file].path] = applyEdits(tree->files[file].text, std::move(edits));
    }
  };

  const std::vector<TextEdits> expansions =
      expandMacros(input, *tree, source.tapsConditions ? callableOnDevice(*tree) : deviceFunctionsOf(*tree), stop);
  for (std::size_t file = 0; file < filesInReach(); ++file) edit(file, expansions[file]);
  tree = syntax::parse(input, stop);

  TappedSource tapped{source};
  if (source.tapsConditions) {
    tapped.taps.push_back({.kind = ValueTap::Kind::Condition});
    for (std::size_t file = 0; file < tree->files.size(); ++file) {
      TextEdits edits = wrapConditions(*tree, file, tapped.taps);
      if (file >= filesInReach() && !edits.empty())
        throw Error("the conditions in " + tapped.taps.back().header + " cannot be followed");
      edit(file, std::move(edits));
    }
  } else {
    const std::vector<const syntax::Node*> functions = deviceFunctionsOf(*tree);
    for (std::size_t file = 0; file < filesInReach(); ++file)
      edit(file, wrapExpressions(*tree, functions, file, tapped.taps));
  }
  tapped.source.text = std::move(input.text);
  tapped.headers = std::move(input.headers);
  return tapped;
}

}  // namespace gridlens::cuda
