#include "core/platform/files.hpp"

#include <gmock/gmock.h>

#include <array>

#include "core/base/error.hpp"
#include "core/platform/temporary_folder.hpp"
#include "tests/support/full_disk.hpp"

namespace gridlens {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

auto failsWith(const char* words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

std::ptrdiff_t entriesIn(const TemporaryFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(TextFiles, DecodeToUtf8AndEncodeBack) {
  for (const std::string& bytes :
       {"é\r\n"s, "\xEF\xBB\xBFé\r\n"s, "\xE9\r\n"s, "\xFF\xFE\xE9\0\r\0\n\0"s, "\xFE\xFF\0\xE9\0\r\0\n"s}) {
    const TextFile file = decodeText(bytes);
    EXPECT_EQ(file.text, "é\r\n");
    EXPECT_EQ(encodeText(file), bytes);
  }
  EXPECT_EQ(decodeText(encodeText({"😀", Encoding::Utf16Little})).text, "😀");
  EXPECT_EQ(encodeText({"∑", Encoding::Latin1}), "∑");
  EXPECT_THAT([] { decodeText("\177ELF\0\0\0"s); }, failsWith("not a text file"));
  EXPECT_THAT([] { decodeText("\xFF\xFE\0\xD8"s); }, failsWith("not valid UTF-16"));
}

TEST(TextFiles, KeepEveryByteOfALegacyEncoding) {
  EXPECT_EQ(decodeText("\x93\x80\x94").text, "“€”");
  for (int byte = 1; byte < 256; ++byte) {
    const std::string bytes{'a', static_cast<char>(byte), 'b'};
    EXPECT_EQ(encodeText(decodeText(bytes)), bytes) << byte;
  }
}

TEST(TextFiles, AreReadRightHoweverLongOrShort) {
  std::string lengthy;
  for (int count = 0; count < 9000; ++count) lengthy += "a😀€";
  for (const Encoding encoding : {Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16Little, Encoding::Utf16Big}) {
    for (const std::string& text : {lengthy, ""s, "// Für die Summe der Werte in der Liste und die anderen Daten\n"s}) {
      const TextFile file = decodeText(encodeText({text, encoding}));
      EXPECT_EQ(file.text, text);
      EXPECT_EQ(file.encoding, encoding);
    }
  }
  EXPECT_EQ(decodeText("Ma\xDF\n1\n2\n3\n").text, "Maß\n1\n2\n3\n");
  EXPECT_EQ(decodeText("caf\xC3").text, "cafÃ");
  EXPECT_EQ(decodeText(std::string(9000, '\x80')).text.size(), 27000U);
}

TEST(TextFiles, LoseNoInvisibleCharacter) { EXPECT_EQ(encodeText({"é\u200B", Encoding::Windows1252}), "é\u200B"); }

TEST(TextFiles, KeepTheNumbersThatRecoveryCopiesHold) {
  const std::array bytes{"é"s, "\xEF\xBB\xBFé"s, "\xFF\xFE\xE9\0"s, "\xFE\xFF\0\xE9"s, "\xE9"s, "\xE9"s};
  for (std::size_t number = 0; number < bytes.size(); ++number)
    EXPECT_EQ(encodeText({"é", static_cast<Encoding>(number)}), bytes[number]) << number;
  EXPECT_EQ(encodeText({"\u0093", static_cast<Encoding>(4)}), "\x93");
  EXPECT_EQ(encodeText({"“", static_cast<Encoding>(5)}), "\x93");
}

TEST(TextFiles, AreRefusedWhereTheyBelieTheirMark) {
  const std::string bytes = "\xEF\xBB\xBF// gr\xF6\xDF";
  EXPECT_THAT([&] { decodeText(bytes); }, failsWith("not valid UTF-8"));
}

TEST(Saving, KeepsLinksAndPermissions) {
  const TemporaryFolder folder;
  const std::string real = folder.write("real.cu", "old");
  fs::permissions(real, fs::perms::owner_all);
  fs::create_symlink(real, folder / "link.cu");
  writeTextFile(folder / "link.cu", {"new"});
  EXPECT_EQ(readTextFile(real).text, "new");
  EXPECT_EQ(fs::status(real).permissions(), fs::perms::owner_all);
  EXPECT_EQ(entriesIn(folder), 2);
  EXPECT_THAT([&] { writeTextFile(folder / "no/such.cu", {}); }, failsWith("cannot write this file"));
  EXPECT_THAT([&] { readTextFile(folder.path()); }, failsWith("cannot read this file"));
}

TEST(Saving, LeavesTheOldFileWhenSpaceRunsOut) {
  const TemporaryFolder folder;
  const std::string path = folder.write("k.cu", "old");
  const auto save = [&] {
    const FullDisk full;
    writeFile(path, std::string(100'000, 'x'));
  };
  EXPECT_THAT(save, failsWith("k.cu: error: cannot write this file"));
  EXPECT_EQ(readTextFile(path).text, "old");
  EXPECT_EQ(entriesIn(folder), 1);
}

}  // namespace
}  // namespace gridlens
