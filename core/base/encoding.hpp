#pragma once

#include <string>
#include <string_view>

namespace gridlens {

/// Recovery copies store these by number, so a new one goes last.
enum class Encoding { Utf8, Utf8WithBom, Utf16Little, Utf16Big, Latin1, Windows1252 };

struct TextFile {
  std::string text;  // UTF-8 without a byte-order mark. Line ends stay as they are in the file, mixed or not.
  Encoding encoding = Encoding::Utf8;
};

/// Bytes that have no byte-order mark and are not valid UTF-8 are Windows-1252, which has all the letters of Latin-1.
/// Throws an Error for binary data.
TextFile decodeText(std::string_view bytes, const std::string& path = {});
/// The reverse of decodeText. Text that its encoding cannot hold is written as UTF-8, so that none is lost.
std::string encodeText(const TextFile& file);

/// The length of the valid UTF-8 sequence that starts `text`, or 0.
std::size_t utf8Length(std::string_view text);

}  // namespace gridlens
