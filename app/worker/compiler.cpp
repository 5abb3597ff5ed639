#include <dlfcn.h>
#include <nvrtc.h>

#include <filesystem>
#include <memory>
#include <sstream>

#include "app/worker/tasks.hpp"
#include "core/base/embedded.hpp"

namespace gridlens::worker {
namespace {

std::vector<gpu::Header> readStandIns() {
  constexpr std::string_view kFolder = "resources/headers/";
  std::vector<gpu::Header> headers;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (!file.path.starts_with(kFolder)) continue;
    const std::string name(file.path.substr(kFolder.size()));
    if (name != "empty.txt") {
      headers.push_back({name, std::string(file.text)});
      continue;
    }
    std::istringstream list{std::string(file.text)};
    for (std::string word; list >> word;) {
      if (word.starts_with('#')) {
        std::getline(list, word);
      } else {
        headers.push_back({word, ""});
      }
    }
  }
  return headers;
}

/// That of the toolkit whose NVRTC was loaded.
std::string includeFolder() {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &library) == 0) throw Error("cannot tell where NVRTC is");
  return std::filesystem::path(library.dli_fname).parent_path().parent_path() / "include";
}

template <class GetSize, class GetText>
std::string textOf(nvrtcProgram program, GetSize getSize, GetText getText) {
  std::size_t size = 0;
  if (getSize(program, &size) != NVRTC_SUCCESS || size == 0) return {};
  std::string text(size, '\0');
  getText(program, text.data());
  text.pop_back();
  return text;
}

}  // namespace

gpu::CompileAnswer compile(const gpu::CompileRequest& request, bool (*isStale)()) {
  if (isStale()) return {};
  static const std::vector<gpu::Header> standIns = readStandIns();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto* headers : {&request.headers, &standIns}) {
    for (const gpu::Header& header : *headers) {
      names.push_back(header.name.c_str());
      texts.push_back(header.text.c_str());
    }
  }
  nvrtcProgram program = nullptr;
  nvrtcResult result = nvrtcCreateProgram(&program, request.text.c_str(), request.file.c_str(),
                                          static_cast<int>(names.size()), texts.data(), names.data());
  if (result != NVRTC_SUCCESS) return {.log = nvrtcGetErrorString(result)};
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

  for (const std::string& expression : request.nameExpressions) nvrtcAddNameExpression(program, expression.c_str());
  const auto askIfStale = [](void* test, void*) -> int { return (*static_cast<decltype(&isStale)>(test))(); };
  nvrtcSetFlowCallback(program, askIfStale, static_cast<void*>(&isStale));

  std::vector<const char*> options;
  options.reserve(request.options.size() + 2);
  for (const std::string& option : request.options) options.push_back(option.c_str());
  static const std::string toolkit = "-I" + includeFolder();
  static const std::string libraries = toolkit + "/cccl";
  options.push_back(toolkit.c_str());
  options.push_back(libraries.c_str());
  result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  gpu::CompileAnswer answer{.log = textOf(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)};
  if (result != NVRTC_SUCCESS) {
    if (answer.log.empty()) answer.log = nvrtcGetErrorString(result);
    return answer;
  }
  answer.ptx = textOf(program, nvrtcGetPTXSize, nvrtcGetPTX);
  for (const std::string& expression : request.nameExpressions) {
    const char* lowered = nullptr;
    nvrtcGetLoweredName(program, expression.c_str(), &lowered);
    answer.loweredNames.emplace_back(lowered ? lowered : "");
  }
  return answer;
}

}  // namespace gridlens::worker
