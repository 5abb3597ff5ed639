#include "core/session/python_requests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/directives/language.hpp"
#include "core/directives/rewrite.hpp"
#include "core/platform/files.hpp"
#include "core/report/json.hpp"
#include "core/session/lessons.hpp"

namespace gridlens::session {
namespace {

Json kernelsOf(const Source& source) {
  if (gridlens::languageOf(source.file, source.text) != Language::Cuda)
    throw Error("grid, block and args launch a kernel of CUDA C++, which this is not", source.file);
  Json json{{"kernels", Json::array()}, {"hasDirectives", !parseDirectives(source.text, source.file).empty()}};
  json["text"] = source.text;
  const auto tree = syntax::parse(compilerInput(source));
  for (const syntax::Node* function : tree->functions()) {
    if (!function->isKernel()) continue;
    Json names = Json::array();
    for (const syntax::Node* parameter : function->childrenOf(syntax::Kind::Parameter))
      names.push_back(parameter->name);
    json["kernels"].push_back({{"name", function->qualifiedName()}, {"parameters", names}});
  }
  return json;
}

std::string filledText(const Source& source, const Json& files) {
  const Directives directives = parseDirectives(source.text, source.file);
  std::string text = source.text;
  for (const auto& [name, file] : files.items()) {
    const auto buffer = std::ranges::find(directives.buffers, name, &BufferDirective::name);
    if (buffer == directives.buffers.end())
      throw Error(fmt::format("no directive declares a buffer '{}'", name), source.file);
    BufferText words = bufferText(*buffer);
    words.init = fmt::format("file(\"{}\")", file.get<std::string>());
    text = applyEdits(text, changeBuffer(text, name, words));
  }
  return text;
}

Json typeJson(const ElementType& type) {
  constexpr std::string_view kKinds = "biuiuiuiuffV";  // In the order of Scalar.
  return {{"code", fmt::format("{}{}", kKinds.at(static_cast<std::size_t>(type.scalar)), type.bytes)},
          {"spelling", type.spelling}};
}

Json dumpedArrays(const Run& run, const std::filesystem::path& folder) {
  Json json{{"arrays", Json::array()}, {"parameters", Json::array()}};
  for (std::size_t index = 0; index < run.arrays.size(); ++index) {
    const Array& array = run.plan->arrays[index];
    const SharedBytes& contents = run.arrays[index].contents;
    if (array.kind != ArrayKind::Buffer && (array.kind != ArrayKind::Device || !contents)) continue;
    if (run.host && !contents) continue;  // Host code has freed it.
    Json& row = json["arrays"].emplace_back(Json{{"name", array.name},
                                                 {"type", typeJson(array.type)},
                                                 {"shape", array.shape},
                                                 {"columnMajor", array.columnMajor}});
    if (!contents) continue;
    const std::string file = folder / fmt::format("{}.bin", index);
    writeFile(file, {contents->as<char>(), array.bytes()});
    row["file"] = file;
  }
  if (run.plan->launches.empty()) return json;
  for (const Argument& argument : run.plan->launches.front().arguments)
    json["parameters"].push_back({{"name", argument.name}, {"type", typeJson(argument.type)}});
  return json;
}

}  // namespace

void definePythonRequests(Viewer& viewer) {
  viewer.define("kernels", [&](std::string_view request) { return dump(kernelsOf(viewer.openingOf(request).source)); });
  viewer.define("fill", [&](std::string_view request) {
    return dump({{"text", filledText(viewer.openingOf(request).source, Json::parse(request).at("files"))}});
  });
  viewer.define("judge", [&](std::string_view request) {
    const Json json = Json::parse(request);
    const LessonVerdict verdict =
        judgeLesson(json.at("lesson"), viewer.openingOf(request).source, *viewer.ranOf(json.at("view")).run);
    return dump({{"solved", verdict.isSolved}, {"reason", verdict.reason}});
  });
  viewer.define("arrays", [&](std::string_view request) {
    const Json json = Json::parse(request);
    return dump(dumpedArrays(*viewer.ranOf(json.at("view")).run, json.at("folder").get<std::string>()));
  });
}

}  // namespace gridlens::session
