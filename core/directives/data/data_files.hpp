#pragma once

#include <cstddef>
#include <stop_token>
#include <string>

#include "core/model/plan.hpp"

namespace gridlens {

/// Reads a .npy, .csv, .tsv, .txt or .png file into array.bytes() bytes, converted to the array's type.
/// Throws Cancelled, or an Error if the file is unreadable, malformed or not of the array's size.
void loadDataFile(const std::string& path, const Array& array, std::byte* elements, const std::stop_token& stop = {});

}  // namespace gridlens
