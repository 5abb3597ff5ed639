#include <QTableView>

#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

/// Blocks of 16 × 16 threads load a tile with its halo, and the inner 12 × 12 write.
const char* const kHalo = R"(//@ n = 48
//@ in  float image[n][n] = i
//@ out float smooth[n][n]
//@ blur<<<dim3(cdiv(n, 12), cdiv(n, 12)), dim3(16, 16)>>>(image, smooth, n)
__global__ void blur(const float* image, float* smooth, int n) {
  __shared__ float tile[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 12 + tx - 2, y = blockIdx.y * 12 + ty - 2;
  bool inside = x >= 0 && x < n && y >= 0 && y < n;
  tile[ty][tx] = inside ? image[y * n + x] : 0;
  __syncthreads();
  if (inside && tx >= 2 && tx < 14 && ty >= 2 && ty < 14) smooth[y * n + x] = tile[ty - 2][tx] + tile[ty][tx + 2];
})";

class OwnTiles : public ViewsTest {
 protected:
  OwnTiles() { tabs.setTab(ResultTabs::Tab::Tiling); }

  /// The heading for a kernel `k(in, out)`, in which `t` and `b` are threadIdx.x and blockIdx.x.
  QStringList headingOf(const std::string& in, const std::string& out, const std::string& launch,
                        const std::string& body) {
    show("//@ in int in" + in + " = i\n//@ int out" + out + "\n//@ k<<<" + launch + ">>>(in, out)\n" +
         "__global__ void k(const int* in, int* out) { int t = threadIdx.x, b = blockIdx.x; " + body + " }");
    return board().heading();
  }
};

TEST_F(OwnTiles, AHaloThatFitsExactlyHasNoOverhang) {
  show(kHalo);
  EXPECT_EQ(board().heading(), (QStringList{"Each block of 16 × 16 threads covers a tile of 12 × 12 in smooth.",
                                            "x: Ceiling[48 / 12] = 4 tiles, 48 places, an exact fit",
                                            "y: Ceiling[48 / 12] = 4 tiles, 48 places, an exact fit",
                                            "2304 places for 2304 elements: none outside."}));
  EXPECT_TRUE(picture().regions.empty());
  EXPECT_NE(mainColour(imageOf({11, 1})), mainColour(imageOf({12, 1})));
  click({12, 0});
  EXPECT_EQ(selection.selected(), Target::ofThread({1, 2 * 16 + 2}));
  EXPECT_EQ(cornerOf(canvas().highlight(false).outlines.at(0)), (Cell{12, 0}));
  EXPECT_THAT(svgOf(kHalo, {"--view", "tiling"}), testing::HasSubstr("none outside"));

  for (const char* size : {"n=12", "n=24"}) {
    show(kHalo, {size});
    EXPECT_TRUE(board().heading().back().endsWith("none outside.")) << size;
  }
}

TEST_F(OwnTiles, TilesThatStartInsideTheDataStartThere) {
  for (const auto& [size, launch] : {std::pair("[36]", "4, 8"), std::pair("[12]", "1, 8")}) {
    const QStringList heading = headingOf(size, size, launch, "out[b * 8 + t + 2] = in[b * 8 + t];");
    EXPECT_TRUE(heading.back().endsWith("none outside.")) << heading.join('\n').toStdString();
  }
}

TEST_F(OwnTiles, TheTableHasTheSameOverhang) {
  show(kHalo, {"n=40"});
  EXPECT_TRUE(board().heading().back().startsWith("2304 places for 1600 elements: 704 outside (30.6%)."));
  EXPECT_EQ(picture().markAt({40, 0}), Mark::Overhang);
  open(ResultTabs::Tab::Table);
  const QAbstractItemModel& rows = *find<QTableView>().model();
  ASSERT_EQ(rows.rowCount(), 2304);
  int outside = 0;
  for (int row = 0; row < rows.rowCount(); ++row) outside += rows.index(row, 3).data() == "outside";
  EXPECT_EQ(outside, 704);
  EXPECT_EQ(rows.index(12, 4).data().toInt(), 2) << "threadIdx.x";
}

TEST_F(OwnTiles, FollowsSeveralElementsAThread) {
  for (const char* index : {"b * 512 + j * 256 + t", "b * 512 + 2 * t + j"}) {
    const std::string body =
        std::string("for (int j = 0; j < 2; ++j) if (int i = ") + index + "; i < 1000) out[i] = in[i];";
    EXPECT_EQ(headingOf("[1000]", "[1000]", "2, 256", body).at(1),
              "x: Ceiling[1000 / 512] = 2 tiles, 1024 places, 24 past the edge");
    selection.select(Target::ofThread({1, 3}));
    settle();
    EXPECT_EQ(canvas().highlight(false).outlines.size(), 2U);
  }
}

TEST_F(OwnTiles, AReductionGoesByWhatItReads) {
  EXPECT_EQ(headingOf("[512]", "[1]", "4, 64", "atomicAdd(out, in[b * 128 + t] + in[b * 128 + 64 + t]);").front(),
            "Each block of 64 threads reads a tile of 128 in in.");
  EXPECT_EQ(headingOf("[500]", "[8]", "8, 64", "if (b * 64 + t < 500) atomicAdd(out + b, in[b * 64 + t]);").front(),
            "x: Ceiling[500 / 64] = 8 blocks, 512 threads, 12 past the edge");
}

TEST_F(OwnTiles, FollowsABlockForEachRowAndSwappedAxes) {
  EXPECT_EQ(
      headingOf("[6][100]", "[6]", "6, 32", "for (int x = t; x < 100; x += 32) atomicAdd(out + b, in[b * 100 + x]);")
          .mid(1, 2),
      (QStringList{"x: Ceiling[100 / 100] = 1 tile, 100 places, an exact fit",
                   "y, by blockIdx.x: Ceiling[6 / 1] = 6 tiles, 6 places, an exact fit"}));
  EXPECT_EQ(headingOf("[1]", "[20][12]", "dim3(3, 3), dim3(8, 4)",
                      "int y = b * 8 + t, x = blockIdx.y * 4 + threadIdx.y; if (y < 20) out[y * 12 + x] = 1;")
                .mid(1, 2),
            (QStringList{"x, by blockIdx.y: Ceiling[12 / 4] = 3 tiles, 12 places, an exact fit",
                         "y, by blockIdx.x: Ceiling[20 / 8] = 3 tiles, 24 places, 4 past the edge"}));
}

TEST_F(OwnTiles, FindsTheRowsOfAFlatArrayAndThePixelsOfAnImage) {
  const std::string place = "int x = b * 8 + t, y = blockIdx.y * 4 + threadIdx.y; if (x < 20) ";
  for (const auto& [shape, store] :
       {std::pair("[240]", "out[y * 20 + x] = 1;"),
        std::pair("[12][20][3]", "for (int c = 0; c < 3; ++c) out[(y * 20 + x) * 3 + c] = 1;")})
    EXPECT_EQ(headingOf("[1]", shape, "dim3(3, 3), dim3(8, 4)", place + store).front(),
              "x: Ceiling[20 / 8] = 3 blocks, 24 threads, 4 past the edge");
}

TEST_F(OwnTiles, AStridingGridLeavesNothingUncovered) {
  EXPECT_EQ(headingOf("[1]", "[1000]", "3, 64", "for (int i = b * 64 + t; i < 1000; i += 192) out[i] = 1;"),
            (QStringList{"The grid strides: its 3 blocks of 64 threads take turns at tiles of 64 in out.",
                         "x: Ceiling[1000 / 64] = 16 tiles, 1024 places, 24 past the edge",
                         "1024 places for 1000 elements: 24 outside (2.3%)."}));
  EXPECT_EQ(picture().blockAt(cellOf(4 * 64)), 1U);
}

TEST_F(OwnTiles, SaysSoWhereThereIsNoTiling) {
  EXPECT_TRUE(headingOf("[1]", "[256]", "4, 64", "out[(b * 64 + t) * 37 % 256] = 1;")
                  .front()
                  .startsWith("The blocks do not reach out as a tiling"));
}

}  // namespace
}  // namespace gridlens::gui
