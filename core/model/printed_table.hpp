#pragma once

#include <string>
#include <variant>
#include <vector>

namespace gridlens {

/// A list that host code asked to have shown in rows and columns.
struct PrintedTable {
  std::string caption;  // Which part it is of a list with more than two levels.
  bool isMatrix = false;
  std::vector<std::string> rowHeadings;  // Each is empty, or has one for every row or column.
  std::vector<std::string> columnHeadings;
  std::vector<std::vector<std::string>> rows;  // All of one length.
  std::string omission;                        // Says so if only a corner is here.
};

/// What was printed, in order: whole lines of text, and tables.
using Printout = std::vector<std::variant<std::string, PrintedTable>>;

}  // namespace gridlens
