#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/encoding.hpp"
#include "core/base/look_alikes.hpp"
#include "core/base/text_edit.hpp"
#include "core/directives/data/formats.hpp"

namespace gridlens::data {
namespace {

std::optional<Value> fieldValue(std::string_view field) {
  constexpr std::string_view kTypographicMinus = "\u2212";
  std::string text(field.substr(field.starts_with('+') ? 1 : 0));
  if (text.starts_with(kTypographicMinus)) text.replace(0, kTypographicMinus.size(), "-");
  if (const auto integer = numberIn<std::int64_t>(text)) return *integer;
  std::ranges::replace(text, ',', '.');
  if (const auto real = numberIn<double>(text)) return *real;
  return std::nullopt;
}

std::vector<std::string_view> splitFields(std::string_view row, char separator) {
  std::vector<std::string_view> fields;
  while (!row.empty()) {
    const std::size_t quoted = row.starts_with('"') ? row.find('"', 1) : 0;
    const std::size_t end = std::min(row.find(separator, quoted), row.size());
    std::string_view field = trimmed(row.substr(0, end));
    if (field.size() > 1 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    if (separator != ' ' || !field.empty()) fields.push_back(field);
    row.remove_prefix(std::min(end + 1, row.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

/// A comma that is left within a field is a decimal point.
char separatorOf(std::string_view row) {
  if (row.find(';') != std::string_view::npos) return ';';
  if (row.find('\t') != std::string_view::npos && row.find(",\t") == std::string_view::npos) return '\t';
  if (row.find(',') != std::string_view::npos) return ',';
  return row.find('|') != std::string_view::npos ? '|' : ' ';
}

/// Not a spreadsheet's #N/A or #DIV/0!, which stand where a number should.
bool isComment(std::string_view row) {
  constexpr auto kCellErrors = std::to_array<std::string_view>({"#N/A", "#DIV/0", "#VALUE", "#REF", "#NAME?", "#NUM!"});
  return row.starts_with('#') && std::ranges::none_of(kCellErrors, [&](auto error) { return row.starts_with(error); });
}

/// Except between semicolons, 1,234 is a thousand in one country and a little over one in the next.
bool isAmbiguous(std::string_view field, char separator) {
  const std::size_t comma = field.find(',');
  return separator != ';' && comma != std::string_view::npos && field.size() == comma + 4 &&
         field.find_first_of("123456789") < comma;
}

/// The fields of a heading such as ",a,b", or ",0,1" where the columns have no names. 0 for any other row.
std::size_t widthOverLabels(std::string_view row) {
  const auto fields = splitFields(row, separatorOf(row));
  if (fields.empty() || !fields.front().empty()) return 0;
  for (std::size_t column = 1; column < fields.size(); ++column)
    if (fieldValue(fields[column]) && fields[column] != std::to_string(column - 1)) return 0;
  return fields.size();
}

[[noreturn]] void refuseField(std::string_view field, int line) {
  if (field.empty()) throw Error("a field is empty", {}, line);
  const auto pasted = findLookAlike(field);
  throw Error(
      fmt::format("'{}' is not a number{}", field.substr(0, 40), pasted ? ": it holds " + pasted->description : ""), {},
      line);
}

/// Beside 2,5 the number 1.234 is a thousand and more.
class DecimalMarks {
 public:
  void see(std::string_view field, int line) {
    if (m_withComma.empty() && field.find(',') != std::string_view::npos) m_withComma = field;
    const std::size_t point = field.find('.');
    if (m_grouped.empty() && point != std::string_view::npos && field.size() == point + 4) m_grouped = field;
    if (m_withComma.empty() || m_grouped.empty()) return;
    throw Error(
        fmt::format("'{}' has a decimal comma, so the point in '{}' may mark thousands; leave it out or write a comma",
                    m_withComma, m_grouped),
        {}, line);
  }

 private:
  std::string_view m_withComma;
  std::string_view m_grouped;
};

}  // namespace

void loadTable(std::string_view bytes, const Destination& to) {
  // Only headings and comments can be in another encoding than the mark says.
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  const std::string text = decodeText(bytes.substr(bytes.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0)).text;
  std::uint64_t count = 0;
  std::uint64_t rows = 0;
  std::uint64_t widest = 0;
  std::size_t labelledWidth = 0;  // Of a heading row whose corner is empty, as pandas and R write it above row labels.
  DecimalMarks marks;
  int line = 0;
  for (const Span span : splitLines(text)) {
    ++line;
    const std::string_view row = trimmed(span.in(text));
    if (isComment(row)) continue;
    const char separator = separatorOf(row);
    auto fields = splitFields(row, separator);
    if (fields.empty()) continue;
    if (const std::size_t width = rows == 0 && labelledWidth == 0 ? widthOverLabels(span.in(text)) : 0) {
      labelledWidth = width;
      continue;
    }
    if (rows == 0 && std::ranges::none_of(fields, [](auto field) { return fieldValue(field).has_value(); })) continue;
    if (fields.size() == labelledWidth) fields.erase(fields.begin());
    for (const std::string_view field : fields) {
      const auto value = fieldValue(field);
      if (!value) refuseField(field, line);
      if (isAmbiguous(field, separator))
        throw Error(
            fmt::format("the comma in '{}' may mark thousands or decimals; leave it out or write a point", field), {},
            line);
      marks.see(field, line);
      if (count < to.array.elements()) to.put(count, *value, line);
      ++count;
    }
    ++rows;
    widest = std::max<std::uint64_t>(widest, fields.size());
  }
  const bool mayBeDecimals = widest == 2 && rows == to.array.elements() && text.find(',') != std::string::npos;
  const bool hasRowTooMany = count == to.array.elements() + widest && widest > 0;
  to.requireShape(rows > 1 && widest > 1 && rows * widest == count ? Shape{rows, widest} : Shape{count},
                  mayBeDecimals   ? "; if its commas mark decimals, write points"
                  : hasRowTooMany ? "; if its first row is a heading, start that with #"
                                  : "");
}

}  // namespace gridlens::data
