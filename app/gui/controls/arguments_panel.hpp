#pragma once

#include <QWidget>

#include "app/gui/document/document.hpp"
#include "core/model/run.hpp"

class QPushButton;
class QVBoxLayout;

namespace gridlens::gui {

class ControlRow;
class Selection;
class ToneLabel;

/// What the current launch passes to each of the kernel's parameters.
class ArgumentsPanel : public QWidget {
  Q_OBJECT

 public:
  ArgumentsPanel(Document* document, const Selection* selection, QWidget* parent = nullptr);

  /// `run` is the last one, or null. It knows the parameters' names and types.
  void refresh(const session::ExperimentForm& experiment, const Run* run);
  void reset();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void addRow();
  void changeCount(int change);

  Document* m_document;
  const Selection* m_selection;
  QVBoxLayout* m_layout;
  QStringList m_names;  // Buffers and constants.
  QPushButton* m_remove;
  ToneLabel* m_message;
  std::vector<ControlRow*> m_rows;
  std::vector<std::string> m_arguments;
};

}  // namespace gridlens::gui
