#include "core/languages/python/interpreter.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "core/base/embedded.hpp"
#include "core/compiler/python_tree.hpp"
#include "core/directives/language.hpp"
#include "core/platform/installation.hpp"

namespace gridlens::python {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kResources = "app/python/";

}  // namespace

Installation install() {
  const char* chosen = std::getenv("GRIDLENS_PYTHON");
  const bool isChosen = chosen != nullptr && *chosen != '\0';
  const auto folder = std::make_shared<TemporaryFolder>();
  for (const EmbeddedFile& file : embeddedFiles())
    if (file.path.starts_with(kResources)) folder->write(file.path.substr(kResources.size()), file.text);
  // Preloaded, the guard also sees the system calls. A link, because LD_PRELOAD cannot hold a path with a space.
  const std::string guard = *folder / "guard.so";
  std::error_code ignored;
  fs::create_symlink(besideThisProgram("libgridlens-guard.so"), guard, ignored);
  Installation installed{
      folder,
      {"GRIDLENS_PYTHON_PACKAGES=" + (isChosen ? "" : findDownload("python").value_or("").string()),
       "GRIDLENS_PYTHON_DOWNLOAD=" + (isChosen ? "" : downloadCommand("python")), "GRIDLENS_GUARD=" + guard}};
  if (guard.find_first_of(" :") == std::string::npos)
    installed.environment.push_back(fmt::format("LD_PRELOAD={} {}", variableOr("LD_PRELOAD", ""), guard));
  return installed;
}

Host hostFor(const Source& source, const std::string& job) {
  auto [folder, environment] = install();
  folder->write("source", withPlainLineEnds(source.text));  // As Python itself would read the file.

  std::error_code ignored;
  const fs::path file = fs::absolute(source.file.empty() ? "untitled.py" : source.file, ignored).lexically_normal();
  Host host{.plan = {.file = source.file, .source = source.text, .language = languageOf(source.file, source.text)},
            .files = folder};
  host.command.words = {syntax::pythonProgram(source.file), folder->path() / "gridlens_host", job, file};
  environment.insert(environment.end(), {fmt::format("GRIDLENS_ASSIGNMENT_LINES={}", source.assignmentLines),
                                         fmt::format("GRIDLENS_UNOPTIMISED={}", source.debug ? "1" : ""),
                                         "GRIDLENS_SHOWN_FILE=" + source.file});
  host.command.environment = std::move(environment);
  host.command.hasChannel = true;
  host.command.runsUsersCode = true;
  host.command.folder = source.hostFolder;
  return host;
}

}  // namespace gridlens::python
