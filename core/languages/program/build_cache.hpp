#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace gridlens::program {

/// A folder that is there for at least as long as this pointer.
using Folder = std::shared_ptr<const std::filesystem::path>;

/// The folder that `fill` once made for this key, in the user's cache; or a new one. Several processes may ask at
/// once. Where the cache cannot be written, the folder is a temporary one. Throws Error, or what `fill` throws.
Folder cachedFolder(const std::string& key, const std::function<void(const std::filesystem::path&)>& fill);

}  // namespace gridlens::program
