#include "app/worker/headers.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <sstream>

#include "core/base/embedded.hpp"
#include "core/platform/installation.hpp"

namespace gridlens::worker {
namespace {

std::vector<Header> readStandIns() {
  constexpr std::string_view kFolder = "resources/headers/";
  std::vector<Header> headers;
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

std::vector<std::string> findToolkitHeaders() {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &library) == 0) throw Error("cannot tell where NVRTC is");
  const std::filesystem::path own = std::filesystem::path(library.dli_fname).parent_path().parent_path();
  std::vector<std::filesystem::path> toolkits = cudaFolders();
  std::erase(toolkits, own);
  toolkits.insert(toolkits.begin(), own);
  std::vector<std::string> folders;
  for (const auto& toolkit : toolkits)
    for (const char* part : {"include/", "include/cccl/"}) folders.push_back((toolkit / part).lexically_normal());
  return folders;
}

}  // namespace

const std::vector<Header>& standIns() {
  static const std::vector<Header> headers = readStandIns();
  return headers;
}

const std::vector<std::string>& toolkitHeaders() {
  static const std::vector<std::string> folders = findToolkitHeaders();
  return folders;
}

}  // namespace gridlens::worker
