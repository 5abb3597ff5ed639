#include "core/base/encoding.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/error.hpp"

namespace gridlens {
namespace {

/// ICU's name for each Encoding.
constexpr auto kCharsets =
    std::to_array<std::string_view>({"UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE", "ISO-8859-1", "windows-1252"});

/// Nothing if the bytes are not of the one charset, or do not fit the other.
std::optional<std::string> convert(std::string_view bytes, std::string_view from, std::string_view to) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer reader(ucnv_open(std::string(from).c_str(), &status));
  const icu::LocalUConverterPointer writer(ucnv_open(std::string(to).c_str(), &status));
  const auto keepFailure = [](auto...) {};  // ICU's own callbacks replace or drop some characters.
  ucnv_setToUCallBack(reader.getAlias(), keepFailure, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(writer.getAlias(), keepFailure, nullptr, nullptr, nullptr, &status);
  std::string converted;
  std::array<UChar, 4096> pivot{};
  UChar* pivotStart = pivot.data();
  UChar* pivotEnd = pivot.data();
  for (std::array<char, 4 * pivot.size()> piece; !bytes.empty() && U_SUCCESS(status);) {
    const std::string_view part = bytes.substr(0, pivot.size());
    const char* input = part.data();
    char* output = piece.data();
    bytes.remove_prefix(part.size());
    ucnv_convertEx(writer.getAlias(), reader.getAlias(), &output, piece.end(), &input, part.end(), pivot.data(),
                   &pivotStart, &pivotEnd, pivot.end(), false, bytes.empty(), &status);
    converted.append(piece.data(), output);
  }
  return U_SUCCESS(status) ? std::optional(std::move(converted)) : std::nullopt;
}

}  // namespace

// ICU's guess at a charset is of no use here: it takes UTF-8 with a comment in Spanish or German for Latin-1.
TextFile decodeText(std::string_view bytes, const std::string& path) {
  if (bytes.empty()) return {};
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t markBytes = 0;
  const std::string_view start = bytes.substr(0, 4);
  const char* mark = ucnv_detectUnicodeSignature(start.data(), start.size(), &markBytes, &status);
  const auto* marked = std::find(kCharsets.begin() + 1, kCharsets.end(), mark != nullptr ? mark : "");
  TextFile file;
  if (marked != kCharsets.end()) {
    auto text = convert(bytes.substr(markBytes), mark, "UTF-8");
    if (!text) throw Error(fmt::format("this file has the mark of {0} but is not valid {0}", mark), path);
    file = {std::move(*text), static_cast<Encoding>(marked - kCharsets.begin())};
  } else if (auto text = convert(bytes, "UTF-8", "UTF-8")) {
    file = {std::move(*text)};
  } else {
    file = {convert(bytes, "windows-1252", "UTF-8").value(), Encoding::Windows1252};
  }
  if (file.text.find('\0') != std::string::npos)
    throw Error("this is not a text file: it holds zero bytes. If it is UTF-16 or UTF-32, save it as UTF-8", path);
  return file;
}

std::string encodeText(const TextFile& file) {
  const auto number = static_cast<std::size_t>(file.encoding);
  if (file.encoding == Encoding::Utf8 || number >= kCharsets.size()) return file.text;
  const std::string mark = kCharsets[number].starts_with("UTF") ? "\uFEFF" : "";
  return convert(mark + file.text, "UTF-8", kCharsets[number]).value_or(file.text);
}

std::size_t utf8Length(std::string_view text) {
  std::size_t length = 0;
  UChar32 character = U_SENTINEL;
  if (!text.empty()) U8_NEXT(text, length, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
  return character < 0 ? 0 : length;
}

}  // namespace gridlens
