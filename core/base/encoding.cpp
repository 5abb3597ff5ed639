#include "core/base/encoding.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

struct Form {
  Encoding encoding;
  const char* name;  // iconv's.
  std::string_view mark;
};

/// In the order in which they are tried.
constexpr auto kForms = std::to_array<Form>({{Encoding::Utf8WithBom, "UTF-8", "\xEF\xBB\xBF"},
                                             {Encoding::Utf16Little, "UTF-16LE", "\xFF\xFE"},
                                             {Encoding::Utf16Big, "UTF-16BE", "\xFE\xFF"},
                                             {Encoding::Utf8, "UTF-8", ""},
                                             {Encoding::Windows1252, "CP1252", ""},
                                             {Encoding::Latin1, "ISO-8859-1", ""}});

/// Nothing if the bytes are not of the one encoding, or do not fit the other.
std::optional<std::string> convert(std::string_view bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string converted;
  char* input = const_cast<char*>(bytes.data());
  std::size_t left = bytes.size();
  while (left > 0) {
    std::array<char, 16384> piece;
    char* output = piece.data();
    std::size_t room = piece.size();
    if (iconv(converter, &input, &left, &output, &room) == SIZE_MAX && errno != E2BIG) break;
    converted.append(piece.data(), output);
  }
  iconv_close(converter);
  return left == 0 ? std::optional(std::move(converted)) : std::nullopt;
}

}  // namespace

TextFile decodeText(std::string_view bytes, const std::string& path) {
  for (const Form& form : kForms) {
    if (!bytes.starts_with(form.mark)) continue;
    std::optional<std::string> text = convert(bytes.substr(form.mark.size()), form.name, "UTF-8");
    if (!text && form.mark.empty()) continue;
    if (!text)
      throw Error(std::string("this file has the mark of ") + form.name + " but is not valid " + form.name, path);
    if (text->find('\0') != std::string::npos)
      throw Error("this is not a text file: it holds zero bytes. If it is UTF-16 or UTF-32, save it as UTF-8", path);
    return {std::move(*text), form.encoding};
  }
  throw Error("this file is not UTF-8, and this system has no converter for it; save it as UTF-8", path);
}

std::string encodeText(const TextFile& file) {
  for (const Form& form : kForms)
    if (form.encoding == file.encoding)
      if (const auto bytes = convert(file.text, "UTF-8", form.name)) return std::string(form.mark) + *bytes;
  return file.text;
}

std::size_t utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xC0 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length == 0 || text.size() < length) return 0;
  char32_t code = lead & (0x7F >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6 | (c & 0x3F);
  }
  const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

}  // namespace gridlens
