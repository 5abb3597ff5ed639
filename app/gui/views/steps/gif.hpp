#pragma once

#include <QImage>
#include <memory>

struct GifFileType;

namespace gridlens::gui {

/// An animated GIF that repeats for ever. Qt reads that format, but does not write it. Everything throws Error.
class GifWriter {
 public:
  explicit GifWriter(QSize size);
  GifWriter(const GifWriter&) = delete;
  GifWriter& operator=(const GifWriter&) = delete;

  /// It shows for so many hundredths of a second.
  void add(const QImage& frame, int hundredths);
  QByteArray finish() &&;

 private:
  void check(int outcome) const;

  QByteArray m_bytes;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> m_file;
};

}  // namespace gridlens::gui
