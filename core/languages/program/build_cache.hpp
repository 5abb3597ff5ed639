#pragma once

#include <filesystem>
#include <memory>
#include <string>

// Folders that are kept in the user's cache, each under a key. Several processes may use it at once.

namespace gridlens::program {

/// A folder that is there for at least as long as this pointer.
using Folder = std::shared_ptr<const std::filesystem::path>;

/// Null if none is kept under this key.
Folder findFolder(const std::string& key);
/// An empty folder, which is removed with its pointer unless it is kept. Throws Error.
Folder newFolder();
/// Moves a new folder into the cache, and gives its place. Where the cache cannot be written, it stays where it is.
Folder keepFolder(const Folder& folder, const std::string& key);

}  // namespace gridlens::program
