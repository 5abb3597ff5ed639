#pragma once

#include <Qsci/qsciscintilla.h>

#include <set>
#include <vector>

#include "app/gui/editor/margin.hpp"
#include "core/model/finding.hpp"
#include "core/model/language.hpp"

namespace gridlens::gui {

/// The source, with CUDA highlighting, the compiler's errors under their lines, and findings, breakpoints and
/// warps in the margin. Lines count from 1 here, unlike QsciScintilla's.
class CodeEditor : public QsciScintilla {
  Q_OBJECT

 public:
  enum Marker { NoteSign, WarningSign, ErrorSign, ErrorLine, SelectedLine, CurrentLine, Breakpoint };

  explicit CodeEditor(QWidget* parent = nullptr);

  /// For a read-only editor: the margin has each row's own line, and nothing for 0.
  void showListing(const std::vector<ListedLine>& rows);
  /// Both replace what they showed before.
  void showDiagnostics(const std::vector<Diagnostic>& diagnostics);
  void showFindings(const std::vector<Finding>& findings);
  /// While the kernel stands in another file, that file's editor is told of its lines instead. Null ends that.
  void passLinesTo(CodeEditor* other);
  /// Lights the lines that the selection concerns.
  void lightLines(const std::vector<int>& lines);
  /// Scrolls to it and leaves the caret alone.
  void reveal(int line);
  void scrollToTop(int line);
  void moveCaret(int line, int column);
  int caretLine() const;

  /// They follow their lines through edits, and go when those are deleted.
  std::set<int> breakpoints() const;
  void toggleBreakpoint(int line);
  void clearBreakpoints();

  /// Replaces the marks of the step before, and scrolls to the current one.
  void showWarps(const std::vector<WarpMark>& warps);
  Margin& margin() { return m_margin; }

 signals:
  /// Not for a click that toggles a breakpoint, which one on the signs does unless the text is read-only.
  void marginClickedAt(int line);
  /// Also when an edit has moved one.
  void breakpointsChanged();

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void applyTheme();
  void dropBreakpointsWithin(int position, int bytes);
  void removeBreakpoint(int line);
  void announceBreakpoints();
  void restyle();
  void writeAnnotations();
  void underline(const Diagnostic& diagnostic);
  int annotationColumns() const;

  std::vector<Diagnostic> m_diagnostics;
  Margin m_margin;
  CodeEditor* m_editorOfKernel = nullptr;
  std::set<int> m_announcedBreakpoints;
};

}  // namespace gridlens::gui
