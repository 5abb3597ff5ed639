#include <png.h>

#include "core/platform/temporary_folder.hpp"
#include "tests/core/directives/experiments.hpp"

namespace gridlens::testing {
namespace {

using namespace std::string_literals;

std::string loaded(const std::string& buffer, const std::string& name, const std::string& bytes) {
  const TemporaryFolder folder;
  folder.write(name, bytes);
  return elementsOf(filled({folder / "t.cu", "//@ " + buffer + " = file(\"" + name + "\")"}).buffers[0]);
}

TEST(Tables, AreReadAsSpreadsheetsSaveThem) {
  for (const std::string& table :
       {"1.5,2,3\n4,5,6\n"s,
        "\xEF\xBB\xBF"
        "1.5, 2, 3\r\n4, 5, 6"s,
        "\xEF\xBB\xBF\xE9,b,c\n1.5,2,3\n4,5,6"s, "1.5|2|3\n4|5|6\n"s, "\"1,5\",2,3\n4,5,6\n"s, "1,5;2;3\n4;5;6\n"s,
        "1.5\t2\t3\r4\t5\t6\r"s, "1.5  2 3\n\n4 5 6\n"s, "# weights\na,b,c\n\"1.5\",+2,3e0,\n4,5,6,\n,,,\n"s,
        "1.5\n2\n3\n4\n5\n6\n"s})
    EXPECT_EQ(loaded("float w[2][3]", "w.csv", table), "1.5 2 3 4 5 6") << table;
  EXPECT_EQ(loaded("float w[2]", "w.tsv", "−3\t0,125"), "-3 0.125");
}

TEST(Tables, LoseTheRowLabelsOfPandasAndR) {
  for (const char* table :
       {",a,b,c\nx|y,1,2,3\n1,4,5,6\n", ",0,1,2\n0,1,2,3\n1,4,5,6\n", "\t0\t1\t2\n0\t1\t2\t3\n1\t4\t5\t6\n",
        "\"\";\"V1\";\"V2\";\"V3\"\n\"x\";1;2;3\n\"y\";4;5;6\n"})
    EXPECT_EQ(loaded("int w[2][3]", "w.csv", table), "1 2 3 4 5 6") << table;
}

TEST(Tables, AreRefusedWithLineAndCause) {
  for (const auto& row : {std::pair{"1,2,3\n4,x,6\n", "line 2: 'x' is not a number"},
                          {"1,2,3\n#N/A,5,6\n", "line 2: '#N/A' is not a number"},
                          {"1,\"2,250.5\",3\n", "line 1: '2,250.5' is not a number"},
                          {"1\t2,250\t3\n", "may mark thousands or decimals"},
                          {"1,\"2,250\",3\n", "may mark thousands or decimals"},
                          {"1,,3\n4,5,6\n", "line 1: a field is empty"},
                          {"1,2\n3,4\n5,6\n", "it holds [3][2] values, but the buffer is w[2][3]"},
                          {"1,2,3,4,5,6,7\n", "it holds [7] values"},
                          {"1,5;2;3\n4;1.234;6\n", "line 2: '1,5' has a decimal comma, so the point in '1.234'"},
                          {"1,5\n2,5\n3,5\n4,5\n5,5\n6,5\n", "if its commas mark decimals"},
                          {"0,1,2\n1,2,3\n4,5,6\n", "if its first row is a heading"},
                          {"1,2,3\n4,\u20135,6\n", "it holds a dash"},
                          {"", "it holds [0] values"},
                          {"1,2,3\n4,5,nan\n", "does not fit in int w[1][2]"}})
    EXPECT_TRUE(failsWith([&] { loaded("int w[2][3]", "w.csv", row.first); }, row.second)) << row.first;
  EXPECT_TRUE(
      isRefused({"t.cu", "//@ int w[1] = file(\"missing.csv\")"}, "t.cu:1:16: error: missing.csv: cannot read"));
  EXPECT_TRUE(isRefused({"t.cu", "//@ int w[1] = file(\"w.xlsx\")"}, "file() reads .npy"));
}

std::string npy(const std::string& type, bool columnMajor, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': " + (columnMajor ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(NumPy, ConvertsTypeByteOrderAndLayout) {
  EXPECT_EQ(loaded("float a[2]", "a.npy", npy("<i2", false, "(2,)", "\1\0\xFF\xFF"s)), "1 -1");
  EXPECT_EQ(loaded("int a[1]", "a.npy", npy(">f4", false, "()", "\x40\x20\0\0"s)), "2");
  EXPECT_EQ(loaded("int a[2][3]", "a.NPY", npy("|u1", true, "(2, 3)", "\1\4\2\5\3\6")), "1 2 3 4 5 6");
  EXPECT_TRUE(failsWith([] { loaded("int a[1]", "a.npy", npy("<c8", false, "(1,)", "12345678")); }, "astype"));
}

std::string twoColourPixels() {
  png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = PNG_FORMAT_RGB};
  const std::array<png_byte, 6> pixels{255, 0, 0, 10, 10, 10};
  std::string bytes(1000, '\0');
  png_alloc_size_t size = bytes.size();
  png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr);
  return bytes.substr(0, size);
}

TEST(Pictures, TakeTheirChannelsFromTheBuffersShape) {
  EXPECT_EQ(loaded("uint8_t a[1][2]", "a.png", twoColourPixels()), "76 10");
  EXPECT_EQ(loaded("float a[1][2][3]", "a.png", twoColourPixels()), "255 0 0 10 10 10");
  EXPECT_EQ(loaded("uint8_t a[8]", "a.png", twoColourPixels()), "255 0 0 255 10 10 10 255");
  EXPECT_TRUE(failsWith([] { loaded("int a[3][3]", "a.png", twoColourPixels()); }, "2 pixels wide and 1 high"));
}

TEST(DataFiles, AreRefusedWhereverTheyAreCutOff) {
  constexpr std::size_t kPngTrailer = 12;
  const std::string picture = twoColourPixels();
  for (std::size_t size = 0; size + kPngTrailer < picture.size(); ++size)
    EXPECT_THROW(loaded("int a[2]", "a.png", picture.substr(0, size)), Error) << size;
  const std::string array = npy("|u1", false, "(2,)", "\1\2");
  for (std::size_t size = 0; size < array.size(); ++size)
    EXPECT_THROW(loaded("int a[2]", "a.npy", array.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace gridlens::testing
