#include "app/worker/headers.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <sstream>

#include "core/base/embedded.hpp"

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

}  // namespace

const std::vector<Header>& standIns() {
  static const std::vector<Header> headers = readStandIns();
  return headers;
}

std::string toolkitHeaders() {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &library) == 0) throw Error("cannot tell where NVRTC is");
  return std::filesystem::path(library.dli_fname).parent_path().parent_path() / "include";
}

}  // namespace gridlens::worker
