#include "app/gui/views/wording.hpp"

namespace gridlens::gui {

QString countText(Count count) {
  QString digits = qs(toString(count));
  if (digits.size() <= 4) return digits;
  for (qsizetype at = digits.size() - 3; at > 0; at -= 3) digits.insert(at, ',');
  return digits;
}

QString counted(Count count, const QString& noun) { return countText(count) + ' ' + noun + (count == 1 ? "" : "s"); }

QString shareText(Count part, Count whole) {
  if (part == 0 || whole == 0) return "0%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.05 ? QString("under 0.1%") : QString::number(percent, 'f', 1) + '%';
}

QString placeText(std::uint64_t linear, const Dim3& size) {
  return size.volume() == 0 ? QString::number(linear) : qs(indexText(size.indexOf(linear), size));
}

QString shortPlaceText(std::uint64_t linear, const Dim3& size) {
  return placeText(linear, size).remove('(').remove(')').remove(' ');
}

QString blockWord(Language language) { return qs(std::string(vocabularyOf(language).block)); }

QString capitalised(QString word) { return word.replace(0, 1, word.left(1).toUpper()); }

QString asSentence(const QString& words) {
  return capitalised(words.endsWith('.') || words.endsWith('?') ? words : words + '.');
}

QString threadText(ThreadId thread, const Dim3& grid, const Dim3& block, Language language) {
  return QString("thread %1 of %2 %3")
      .arg(placeText(thread.thread, block), blockWord(language), placeText(thread.block, grid));
}

}  // namespace gridlens::gui
