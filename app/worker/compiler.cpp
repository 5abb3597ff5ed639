#include <nvrtc.h>

#include <memory>

#include "app/worker/headers.hpp"
#include "app/worker/tasks.hpp"

namespace gridlens::worker {
namespace {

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

CompileAnswer compile(const CompileRequest& request, bool (*isStale)()) {
  if (isStale()) return {};
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto* headers : {&request.headers, &standIns()}) {
    for (const Header& header : *headers) {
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
  options.reserve(request.options.size() + 2 * toolkitHeaders().size());
  for (const std::string& option : request.options) options.push_back(option.c_str());
  for (const std::string& folder : toolkitHeaders()) options.insert(options.end(), {"-I", folder.c_str()});
  result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  CompileAnswer answer{.log = textOf(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)};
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
