#pragma once

#include <QWidget>
#include <array>

#include "app/gui/views/latest_job.hpp"
#include "core/model/run.hpp"
#include "core/session/editing.hpp"

class QLabel;

namespace gridlens::gui {

class ControlRow;
class Document;
class Selection;
class ToneLabel;
class ValueSlider;

/// The block dimensions and the thread count of a CUDALink call, which it edits in the snippet.
class CallPanel : public QWidget {
  Q_OBJECT

 public:
  CallPanel(Document* document, const Selection* selection, QWidget* parent = nullptr);

  /// `run` is the last that succeeded, or null.
  void refresh(std::shared_ptr<const Run> run);
  void reset() const;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  using Size = session::LaunchPart;

  struct SizeRow {
    Size size = Size::Block;
    ControlRow* row = nullptr;
    std::array<QLabel*, 3> axisNames{};
    std::array<ValueSlider*, 3> sliders{};
    Dim3 shown;
    int axes = 1;
  };

  void addRow(SizeRow& size, const QString& name, const QString& tip, const Dim3& limits);
  void showCall();
  void showSize(SizeRow& size, const Dim3& ran);

  Document* m_document;
  const Selection* m_selection;
  SizeRow m_block{Size::Block};
  SizeRow m_threads{Size::Extent};
  ToneLabel* m_arithmetic;
  std::shared_ptr<const Run> m_run;
  session::SnippetCalls m_sites;
  LatestJob m_reading;  // Evaluating a snippet may take long.
};

}  // namespace gridlens::gui
