#include <memory>

#include "app/worker/headers.hpp"
#include "app/worker/parser/tree_builder.hpp"
#include "app/worker/tasks.hpp"

namespace gridlens::worker {
namespace {

std::vector<std::string> optionsFor(const syntax::ParseRequest& request) {
  // Without the host's headers, most of a program's host code is in error, and Clang must go on regardless.
  std::vector<std::string> options{"-xcuda",
                                   "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_80",
                                   "--cuda-path=/nonexistent",
                                   "--rocm-path=/nonexistent",
                                   "-nocudainc",
                                   "-nocudalib",
                                   "-nostdinc",
                                   "-std=c++20",
                                   "-ferror-limit=0",
                                   "-fno-spell-checking",
                                   "-fgpu-rdc",
                                   "-fbracket-depth=1024",
                                   "-w"};
  options.insert(options.end(), request.options.begin(), request.options.end());
  options.push_back("-isystem" + std::string(kStandInFolder));
  for (const std::string& folder : toolkitHeaders()) options.push_back("-isystem" + folder);
  std::vector<std::string> headers{"clang_builtins.h", "prelude.h"};
  headers.insert(headers.end(), request.standardHeaders.begin(), request.standardHeaders.end());
  for (const std::string& header : headers) options.push_back("-include" + std::string(kStandInFolder) + header);
  options.push_back("-include" + std::string(kDefinesFile));
  return options;
}

}  // namespace

syntax::ParseAnswer parseSource(const syntax::ParseRequest& request) {
  std::vector<Header> texts = request.files;
  texts.push_back({std::string(kDefinesFile), request.defines});
  for (const Header& header : standIns()) texts.push_back({std::string(kStandInFolder) + header.name, header.text});
  for (const std::string& header : request.emptyHeaders) texts.push_back({std::string(kStandInFolder) + header, ""});
  std::vector<CXUnsavedFile> unsaved;
  unsaved.reserve(texts.size());
  for (const Header& file : texts) unsaved.push_back({file.name.c_str(), file.text.data(), file.text.size()});

  const std::vector<std::string> options = optionsFor(request);
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());

  static CXIndex index = clang_createIndex(0, 0);
  const std::string& source = request.files.front().name;
  CXTranslationUnit unit = nullptr;
  const CXErrorCode result = clang_parseTranslationUnit2(
      index, source.c_str(), arguments.data(), static_cast<int>(arguments.size()), unsaved.data(), unsaved.size(),
      CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord, &unit);
  if (result != CXError_Success) return {.failure = "Clang, which reads the source's structure, failed on it"};
  const std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> owner(
      unit, clang_disposeTranslationUnit);

  const std::vector<CXCursor> topLevel = childrenOf(clang_getTranslationUnitCursor(unit));
  UserFiles files(unit, source, topLevel);
  syntax::ParseAnswer answer;
  TreeBuilder(unit, files).build(topLevel, answer);
  answer.files = std::move(files.files);
  answer.macros = std::move(files.macros);
  return answer;
}

}  // namespace gridlens::worker
