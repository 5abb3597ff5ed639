#include "app/gui/views/steps/gif.hpp"

#include <gif_lib.h>

#include <QHash>
#include <algorithm>
#include <array>

#include "core/base/error.hpp"

namespace gridlens::gui {
namespace {

constexpr int kGifColours = 256;

int appendToGif(GifFileType* file, const GifByteType* bytes, int count) {
  static_cast<QByteArray*>(file->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
}

/// A drawing is a few flat colours, which must stay exact, and their blends at the edges of letters and lines.
QList<QRgb> commonestColoursOf(const QImage& image) {
  QHash<QRgb, int> counts;
  for (int y = 0; y < image.height(); ++y) {
    const auto* row = reinterpret_cast<const QRgb*>(image.constScanLine(y));
    for (int x = 0, from = 0; x < image.width(); from = x) {
      while (x < image.width() && row[x] == row[from]) ++x;
      counts[row[from]] += x - from;
    }
  }
  QList<QRgb> colours = counts.keys();
  std::ranges::sort(colours, {}, [&](QRgb colour) { return std::pair(-counts.value(colour), colour); });
  colours.resize(kGifColours);
  return colours;
}

}  // namespace

GifWriter::GifWriter(QSize size)
    : m_file(EGifOpen(&m_bytes, appendToGif, nullptr), [](GifFileType* file) { EGifCloseFile(file, nullptr); }) {
  if (!m_file) throw Error("there is too little memory for an animation");
  EGifSetGifVersion(m_file.get(), true);
  check(EGifPutScreenDesc(m_file.get(), size.width(), size.height(), 8, 0, nullptr));
  constexpr std::string_view kLooping = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kForEver{1, 0, 0};
  check(EGifPutExtensionLeader(m_file.get(), APPLICATION_EXT_FUNC_CODE));
  check(EGifPutExtensionBlock(m_file.get(), kLooping.size(), kLooping.data()));
  check(EGifPutExtensionBlock(m_file.get(), kForEver.size(), kForEver.data()));
  check(EGifPutExtensionTrailer(m_file.get()));
}

void GifWriter::add(const QImage& frame, int hundredths) {
  const QList<QRgb> colours = commonestColoursOf(frame);
  QImage indexed = frame.convertToFormat(QImage::Format_Indexed8, colours);
  std::array<GifColorType, kGifColours> entries{};
  std::ranges::transform(colours, entries.begin(), [](QRgb colour) {
    return GifColorType{static_cast<GifByteType>(qRed(colour)), static_cast<GifByteType>(qGreen(colour)),
                        static_cast<GifByteType>(qBlue(colour))};
  });
  const ColorMapObject palette{kGifColours, 8, false, entries.data()};
  const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> extension{};
  const auto length = static_cast<int>(EGifGCBToExtension(&timing, extension.data()));
  check(EGifPutExtension(m_file.get(), GRAPHICS_EXT_FUNC_CODE, length, extension.data()));
  check(EGifPutImageDesc(m_file.get(), 0, 0, frame.width(), frame.height(), false, &palette));
  for (int y = 0; y < frame.height(); ++y) check(EGifPutLine(m_file.get(), indexed.scanLine(y), frame.width()));
}

QByteArray GifWriter::finish() && {
  m_file.reset();
  return std::move(m_bytes);
}

void GifWriter::check(int outcome) const {
  if (outcome != GIF_OK) throw Error(std::string("cannot make the animation: ") + GifErrorString(m_file->Error));
}

}  // namespace gridlens::gui
