#include <QSlider>

#include "core/scenes/pictures.hpp"
#include "tests/app/gui/views/views_fixture.hpp"

namespace gridlens::gui {
namespace {

/// As many kinds of fault as one launch can show.
const char* const kManyFaults = R"(//@ in  int a[64] = 1
//@ out int b[64]
//@ out int c[64]
//@ int e[64]
//@ bad<<<2, 40>>>(a, b, c, e)
//@ expect e = 3
__global__ void bad(int* a, int* b, int* c, int* e) {
  int t = threadIdx.x, unset;
  if (t == 39) return;
  if (t < 4) b[0] = t;
  if (t < 4) b[1] = 5;
  if (t == 4) b[64 + blockIdx.x] = 1;
  if (blockIdx.x == 1) return;
  if (t == 5) a[3] = 2;
  if (t == 6) e[0] = c[9] + a[0], c[9] = 1;
  if (t == 7) e[1] = *(int*)((char*)a + 42);
  if (t == 9) e[2] = unset;
})";

const char* const kPastTheRow = R"(//@ in  int a[8][8] = i
//@ out int b[8][8]
//@ right<<<1, dim3(8, 8)>>>(a, b, 8)
__global__ void right(const int* a, int* b, int w) {
  int x = threadIdx.x, y = threadIdx.y;
  b[y * w + x] = a[y * w + x + 1];
})";

int distanceBetween(QRgb a, QRgb b) {
  return std::abs(qRed(a) - qRed(b)) + std::abs(qGreen(a) - qGreen(b)) + std::abs(qBlue(a) - qBlue(b));
}

void expectDistinctColours(const Sheet& sheet) {
  constexpr int kLeastDistance = 20;
  std::vector<LegendEntry> entries;
  int ramps = 0;
  for (const LegendSection& section : sheet.legend()) {
    entries.insert(entries.end(), section.entries.begin(), section.entries.end());
    ramps += !section.lowest.empty();
  }
  EXPECT_LE(ramps, 1);
  QPalette dark;
  dark.setColor(QPalette::Base, QColor(0x1e2126));
  dark.setColor(QPalette::Text, QColor(0xe6e8eb));
  for (const Theme& theme : {Theme::paper(), Theme::of(dark, {})}) {
    const Paints paints(theme);
    for (auto one = entries.begin(); one != entries.end(); ++one) {
      EXPECT_TRUE(ramps == 0 || one->shade < shades::kFirstOfRamp) << one->text;
      for (auto other = entries.begin(); other != one; ++other)
        EXPECT_GE(distanceBetween(paints.colour(one->shade, one->mark), paints.colour(other->shade, other->mark)),
                  kLeastDistance)
            << one->text << " and " << other->text << (theme.dark ? ", dark" : "");
    }
  }
}

class Legends : public ViewsTest {
 protected:
  void checkEveryColouring() {
    auto& box = find<QComboBox>("colouring");
    for (int each = 0; each < box.count(); ++each) {
      if (box.itemText(each).isEmpty()) continue;
      SCOPED_TRACE(box.itemText(each).toStdString());
      choose("colouring", box.itemText(each));
      ASSERT_FALSE(board().legendTexts().isEmpty()) << board().message().toStdString();
      expectDistinctColours(board().sheet());
    }
  }
};

TEST_F(Legends, NoTwoEntriesShareAColour) {
  for (const char* source : {kManyFaults, kPastTheRow, kAdd, kImage, kReverse}) {
    open(ResultTabs::Tab::Elements);
    show(source);
    choose("buffer", "all");
    if (source == kManyFaults) {
      EXPECT_GE(board().sheet().legend().back().entries.size(), 10U);
    }
    EXPECT_EQ(board().legendTexts().contains("reached from another row"), source == kPastTheRow);
    checkEveryColouring();
    find<QSlider>("scrubber").setValue(1);
    checkEveryColouring();
    open(ResultTabs::Tab::Threads);
    expectDistinctColours(board().sheet());
    open(ResultTabs::Tab::Tiling);
    checkEveryColouring();
  }
}

TEST_F(Legends, NorDoThoseOfTheHostCode) {
  HostedRun hosted;
  hosted.summary.host.emplace();
  hosted.calls.buffers[0].name = "data";
  for (int use = 0; use < 8; ++use) {
    HostCalls::Call& call = hosted.calls.calls.emplace_back();
    call.line = use + 1;
    call.uses = {{0, static_cast<HostCalls::Use>(use)}};
  }
  hosted.calls.calls.emplace_back();
  hosted.summary.findings = {{.kind = FindingKind::Race, .line = 1},
                             {.kind = FindingKind::SuspectCall, .severity = Severity::Warning, .line = 2},
                             {.kind = FindingKind::Leak, .severity = Severity::Note, .line = 3}};
  const Sheet sheet = hostSheet(hosted);
  EXPECT_EQ(sheet.legend().back().entries.size(), 13U);
  expectDistinctColours(sheet);
}

TEST_F(Legends, ArraysSideBySideShareOneScaleOfCountsAndOneRamp) {
  show(kAdd);
  choose("buffer", "all");
  choose("colouring", "reads");
  EXPECT_EQ(board().legendTexts(), (QStringList{"reads", "1", "only written"}));
  choose("colouring", "value");
  EXPECT_EQ(board().legendTexts().mid(0, 4),
            (QStringList{"final value of a", "0 to 999", "final value of b", "same ramp, 0 to 1998"}));
}

}  // namespace
}  // namespace gridlens::gui
