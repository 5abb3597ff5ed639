#pragma once

#include <string>
#include <string_view>

#include "core/base/encoding.hpp"

// Each of these throws an Error that names the path and the cause.

namespace gridlens {

/// `remedy` ends the message for a file that is longer than `maxBytes`.
std::string readFile(const std::string& path, std::size_t maxBytes, std::string_view remedy = {});
/// A source file, within Limits::sourceBytes.
TextFile readTextFile(const std::string& path);

/// With the folders on its way. It may be there already.
void makeFolder(const std::string& path);

/// All or nothing: a failed save leaves the old file. Keeps its permissions and follows a symbolic link.
void writeFile(const std::string& path, std::string_view bytes);
void writeTextFile(const std::string& path, const TextFile& file);

}  // namespace gridlens
