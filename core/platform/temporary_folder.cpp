#include "core/platform/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

namespace fs = std::filesystem;

fs::path systemFolder() {
  std::error_code failure;
  fs::path folder = fs::temp_directory_path(failure);
  if (failure) throw Error("cannot make a temporary folder: " + failure.message() + "; set TMPDIR to a folder");
  return folder;
}

fs::path makeFolderIn(const fs::path& parent) {
  std::error_code ignored;
  fs::create_directories(parent, ignored);
  std::string name = fs::absolute(parent, ignored) / "gridlens-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make a temporary folder here: " + std::generic_category().message(errno), parent);
  return name;
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(systemFolder()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) : m_path(makeFolderIn(parent)) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(m_path, ignored);
}

fs::path TemporaryFolder::makeFolder() const { return makeFolderIn(m_path); }

std::string TemporaryFolder::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = m_path / name;
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << bytes << std::flush))
    throw Error("cannot write this temporary file: " + std::generic_category().message(errno), file);
  return file;
}

}  // namespace gridlens
