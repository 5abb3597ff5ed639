#pragma once

#include <QSplitter>
#include <optional>

#include "core/model/ptx_listing.hpp"

class QLabel;

namespace gridlens::gui {

class CodeEditor;

/// A kernel's PTX, with the source line of each instruction in its margin.
class PtxPane final : public QWidget {
  Q_OBJECT

 public:
  PtxPane();

  /// `isStale` says that the text has moved on.
  void setListing(const PtxListing& listing, bool isStale);
  /// Lights the instructions of these source lines, and scrolls to the first.
  void lightLines(const std::vector<int>& lines);
  /// The row that a warp has just run.
  void markRow(std::optional<std::size_t> row, unsigned warp = 0);

 signals:
  /// The user went to an instruction of this source line.
  void lineChosen(int line);

 private:
  QLabel* m_heading;
  CodeEditor* m_code;
  std::vector<ListedLine> m_rows;
};

/// The source with its PTX, which starts hidden: side by side where there is room, else one above the other.
class CodeAndPtx final : public QSplitter {
 public:
  CodeAndPtx(QWidget* code, PtxPane* ptx);

 protected:
  void resizeEvent(QResizeEvent* event) override;
};

}  // namespace gridlens::gui
