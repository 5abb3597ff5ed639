#pragma once

#include <stop_token>

#include "core/languages/cudalink/term.hpp"
#include "core/model/printed_table.hpp"
#include "core/model/run.hpp"
#include "core/model/source.hpp"

namespace gridlens::cudalink {

/// Collects the lines that a snippet prints, and makes tables of what is in MatrixForm or TableForm.
class PrintoutWriter {
 public:
  /// `terms` were printed on one line.
  void addLine(const Terms& terms);
  Printout finish() &&;

 private:
  struct Form;

  void add(const Term& term);
  void addList(const Terms& items, const Form& form, std::vector<std::string> path);
  void addTable(const Terms& items, const Form& form, const std::vector<std::string>& path);
  void endLine();
  bool hasRoom();

  Printout m_printout;
  std::string m_line;
  std::size_t m_cells = 0;
  std::size_t m_bytes = 0;
  bool m_isCut = false;
};

/// What the snippet printed in this run of it. Throws Cancelled.
Printout printoutOf(const Source& source, const Run& run, const std::stop_token& stop);

}  // namespace gridlens::cudalink
