#include "app/gui/panels/inspection.hpp"

#include <QFontInfo>
#include <QStringList>
#include <algorithm>
#include <array>

#include "app/gui/panels/tone.hpp"
#include "app/gui/views/wording.hpp"
#include "core/base/notation.hpp"
#include "core/base/text_edit.hpp"

namespace gridlens::gui {
namespace {

constexpr std::size_t kMostAccessesAsked = 2000;
constexpr std::size_t kMostAccessesShown = 40;
constexpr std::uint64_t kWarpSize = 32;

QString link(const QString& address, const QString& html) {
  return QString("<a href='%1' style='text-decoration:none'>%2</a>").arg(address, html);
}

QString lineLink(int line) { return link(QString("line:%1").arg(line), QString("line %1").arg(line)); }

QString code(const std::string& text) {
  return QString("<span style=\"font-family:'%1'\">%2</span>").arg(QFontInfo(codeFont()).family(), escaped(text));
}

/// A long derivation gets a line for the index and one for each variable in it.
QString derivation(const Derivation& derivation) {
  constexpr std::size_t kLongestLine = 80;
  if (const std::string text = toString(derivation); text.size() <= kLongestLine) return code(text);
  QStringList lines;
  for (const std::string& clause : clausesOf(derivation)) lines << code(clause);
  return lines.join("<br>&nbsp;&nbsp;&nbsp;&nbsp;");
}

QString aside(const QString& html) { return colored(Tone::Muted, " &nbsp;·&nbsp; " + html); }

QString threadName(const Launch& launch, const Dim3& block, const Dim3& thread) {
  return escaped(indexText(thread, launch.block)) + " of " + blockWord(launch.language) + ' ' +
         escaped(indexText(block, launch.grid));
}

bool exists(const Launch& launch, const Target& target) {
  return launch.block.volume() > 0 && target.block && *target.block < launch.grid.volume() &&
         target.thread.value_or(0) < launch.block.volume();
}

QString elementHeadline(const Run& run, std::size_t launch, const Target& target) {
  const auto index = run.plan->findArray(target.element->buffer);
  if (!index) return "This run has no buffer " + code(target.element->buffer) + '.';
  const Array array = arrayInLaunch(*run.plan, *index, launch);
  const std::int64_t element = target.element->index;
  const auto size = static_cast<std::int64_t>(array.elements());

  QString html = "<b>" + escaped(array.subscript(element)) + "</b>";
  if (const Launch& shown = run.plan->launches[launch]; array.isShared() && exists(shown, target))
    html += " of block " + escaped(indexText(shown.grid.indexOf(*target.block), shown.grid));
  if (element < 0 || element >= size) {
    const QString where = element < 0 ? " is before the start" : " is past the end";
    return html + colored(Tone::Error, where) +
           aside(escaped(array.name) + " has " + counted(array.elements(), "element"));
  }

  const ArrayState state = *index < run.arrays.size() ? run.arrays[*index] : ArrayState{};
  const auto valueIn = [&](const Bytes& bytes) {
    return escaped(valueText(array.type, bytes.data() + element * array.type.bytes));
  };
  if (state.written && state.written->data()[element] == std::byte{0})
    html += colored(Tone::Error, " was never written");
  else if (state.contents && array.type.scalar != Scalar::Other)
    html += " = " + valueIn(*state.contents) + (run.plan->launches.size() > 1 ? " after the last launch" : "");
  if (array.expected && !(state.contents && valueIn(*array.expected) == valueIn(*state.contents)))
    html += aside("expected " + valueIn(*array.expected));
  if (array.shape.size() > 1) html += aside(QString("flat index %1").arg(element));
  return html;
}

QString threadHeadline(const Launch& launch, const Target& target) {
  if (!exists(launch, target)) return "The selected thread or block is not part of this launch.";
  const Dim3 block = launch.grid.indexOf(*target.block);
  if (target.thread) {
    return "<b>Thread " + threadName(launch, block, launch.block.indexOf(*target.thread)) + "</b>" +
           aside(QString("warp %1, lane %2").arg(*target.thread / kWarpSize).arg(*target.thread % kWarpSize));
  }
  QStringList positions;
  for (int axis = 0; axis < std::max(rankOf(launch.grid), rankOf(launch.block)); ++axis) {
    const std::uint64_t first = block[axis] * launch.block[axis];
    positions << QString("%1 = %2 to %3").arg(axisName(axis)).arg(first).arg(first + launch.block[axis] - 1);
  }
  const Count warps = (launch.block.volume() + kWarpSize - 1) / kWarpSize;
  QString headline = "<b>" + capitalised(blockWord(launch.language)) + ' ' + escaped(indexText(block, launch.grid)) +
                     "</b>" + aside(escaped(sizeText(launch.block)) + " threads in " + counted(warps, "warp"));
  if (!launch.traits().hasThreads) return headline;
  return headline + "<br>Its threads stand at " + positions.join(", ") + '.';
}

QString accessSentence(const Launch& launch, const ExplainedAccess& access, bool ofElement) {
  const auto kind = static_cast<std::size_t>(access.access);
  const std::uint64_t block = launch.grid.linear(access.block);
  if (ofElement) {
    constexpr std::array kVerbs{"Read", "Written", "Updated atomically"};
    const QString address = QString("thread:%1:%2").arg(block).arg(launch.block.linear(access.thread));
    return kVerbs[kind] + (" by " + link(address, "thread " + threadName(launch, access.block, access.thread)));
  }
  constexpr std::array kVerbs{"Reads ", "Writes ", "Atomically updates "};
  const QString address = QString("element:%1:%2:").arg(block).arg(access.element) + escaped(access.buffer);
  return kVerbs[kind] + link(address, escaped(access.subscript)) +
         (access.outOfBounds ? colored(Tone::Error, " (out of bounds)") : "");
}

}  // namespace

QString headlineOf(const Run& run, std::size_t launch, const Target& target) {
  if (launch >= run.plan->launches.size()) return "This run has no such launch.";
  if (target.element) return elementHeadline(run, launch, target);
  if (target.block) return threadHeadline(run.plan->launches[launch], target);
  return QString("<b>Line %1</b>").arg(target.line) + aside("the picture lights the elements that it touches") +
         "<br>" + code(std::string(trimmed(lineText(run.plan->source, target.line))));
}

std::optional<Question> questionAbout(const Run& run, std::size_t launch, const Target& target) {
  if (launch >= run.launches.size() || !run.launches[launch].ran) return std::nullopt;
  const Launch& shown = run.plan->launches[launch];
  Question question{.launch = launch, .maxAccesses = kMostAccessesAsked};
  if (target.element) {
    const auto array = run.plan->findArray(target.element->buffer);
    if (!array) return std::nullopt;
    question.element = {target.element->buffer, target.element->index};
    if (run.plan->arrays[*array].isShared() && exists(shown, target))
      question.block = shown.grid.indexOf(*target.block);
  } else if (target.thread && exists(shown, target)) {
    question.thread = {shown.grid.indexOf(*target.block), shown.block.indexOf(*target.thread)};
  } else {
    return std::nullopt;
  }
  return question;
}

QString accountOf(const Run& run, std::size_t launch, const Target& target, const Explanation& explanation) {
  const bool ofElement = target.element.has_value();
  std::vector<ExplainedAccess> accesses = explanation.accesses;
  const std::uint64_t total = accesses.size() + explanation.omitted;
  if (accesses.size() > kMostAccessesShown) {
    // An element's one writer must not be lost among its many readers.
    if (ofElement) std::ranges::stable_partition(accesses, [](const auto& a) { return a.access != AccessKind::Read; });
    accesses.resize(kMostAccessesShown);
  }

  QStringList lines;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const ExplainedAccess& access = accesses[i];
    const bool sharesIndex = i + 1 < accesses.size() && !ofElement && accesses[i + 1].index == access.index;
    const bool sharesLine = sharesIndex && accesses[i + 1].line == access.line;
    const QString sentence = accessSentence(run.plan->launches[launch], access, ofElement);
    if (i > 0 && !ofElement && accesses[i - 1].index == access.index)
      lines.back() += ", " + (sentence.front().toLower() + sentence.mid(1));
    else
      lines << sentence;
    if (!sharesLine) lines.back() += " on " + lineLink(access.line);
    if (!sharesIndex) lines << "&nbsp;&nbsp;" + derivation(access.index);
  }
  if (total > accesses.size()) lines << colored(Tone::Muted, QString("and %1 more").arg(total - accesses.size()));
  if (total == 0) lines << (ofElement ? "No thread of this launch touches it." : "It touches no element.");
  for (const FailedGuard& guard : explanation.guards)
    lines << "On " + lineLink(guard.line) + ", " + derivation(guard.test);
  return lines.join("<br>");
}

Target targetOfLink(const QString& link) {
  const QStringList parts = link.split(':');
  if (parts[0] == "line") return Target::ofLine(parts[1].toInt());
  if (parts[0] == "thread") return Target::ofThread({parts[1].toULongLong(), parts[2].toUInt()});
  return {ElementId{link.section(':', 3).toStdString(), parts[2].toLongLong()}, parts[1].toULongLong()};
}

}  // namespace gridlens::gui
