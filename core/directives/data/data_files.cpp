#include "core/directives/data/data_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/directives/data/formats.hpp"
#include "core/platform/files.hpp"

namespace gridlens {
namespace data {

std::string shapeText(const Shape& shape) {
  std::string text;
  for (const std::uint64_t size : shape) text += fmt::format("[{}]", size);
  return text;
}

void Destination::put(std::uint64_t index, const Value& value, int line) const {
  if (index % 4096 == 0) throwIfCancelled(stop);
  if (!storeValue(array.type.scalar, value, elements + index * array.type.bytes))
    throw Error(fmt::format("{} does not fit in {} {}", toString(value), array.type.spelling,
                            array.subscript(static_cast<Cell>(index))),
                {}, line);
}

void Destination::requireShape(const Shape& shape, std::string_view advice) const {
  Count count = 1;
  for (const std::uint64_t size : shape) count = std::min<Count>(count * size, ~std::uint64_t{0});
  Shape found = shape;
  Shape wanted = array.shape;
  std::erase(found, 1);
  std::erase(wanted, 1);
  if (count != array.elements() || (found.size() == wanted.size() && found != wanted))
    throw Error(fmt::format("it holds {} values, but the buffer is {}{}{}", shapeText(shape.empty() ? Shape{1} : shape),
                            array.name, shapeText(array.shape), advice));
}

}  // namespace data

void loadDataFile(const std::string& path, const Array& array, std::byte* elements, const std::stop_token& stop) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool isTable = extension == ".csv" || extension == ".tsv" || extension == ".txt";
  if (!isTable && extension != ".npy" && extension != ".png")
    throw Error("file() reads .npy, .csv, .tsv, .txt and .png");
  std::error_code missing;
  if (std::filesystem::is_other(path, missing)) throw Error("it is not a regular file");  // A pipe might never end.

  // Enough for any spelling of the values, and to tell the shape of a file that is somewhat too large.
  const std::string bytes =
      readFile(path, 32 * array.elements() + (std::size_t{256} << 20), ", far more than the buffer holds");
  const data::Destination to{array, elements, stop};
  if (isTable)
    loadTable(bytes, to);
  else if (extension == ".npy")
    loadNpy(bytes, to);
  else
    loadPng(bytes, to);
}

}  // namespace gridlens
