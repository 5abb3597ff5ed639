#pragma once

#include <QWidget>

#include "app/gui/document/document.hpp"
#include "core/model/buffer_text.hpp"

class QPushButton;
class QTableWidget;

namespace gridlens::gui {

class ToneLabel;

/// The buffer directives as a table that can be edited.
class BuffersPanel : public QWidget {
  Q_OBJECT

 public:
  enum Column { NameColumn, RoleColumn, TypeColumn, ShapeColumn, InitColumn };

  explicit BuffersPanel(Document* document, QWidget* parent = nullptr);

  void refresh(const std::vector<BufferText>& buffers);

 private:
  void commitRow(int row);
  void add();
  void removeCurrent();
  void attempt(const std::function<void()>& change);

  Document* m_document;
  QTableWidget* m_table;
  QPushButton* m_remove;
  ToneLabel* m_message;
  std::vector<BufferText> m_buffers;
  QList<QStringList> m_cells;
};

}  // namespace gridlens::gui
