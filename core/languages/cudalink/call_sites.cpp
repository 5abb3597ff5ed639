#include "core/languages/cudalink/call_sites.hpp"

#include <algorithm>

#include "core/base/notation.hpp"
#include "core/languages/cudalink/device.hpp"
#include "core/languages/cudalink/parser.hpp"

namespace gridlens::cudalink {
namespace {

constexpr std::size_t kBlockArgument = 3;

Requests requestsWithoutRunning(const Source& source, const std::stop_token& stop) {
  Requests requests;
  std::string output;
  try {
    playSnippet(source, [](const Requests&, std::size_t) { return std::nullopt; }, requests, output, stop);
  } catch (const ResultNeeded&) {
    return requests;
  } catch (const Error&) {
    return requests;  // The run reports it.
  }
  return requests;
}

std::optional<Span> siteAt(const std::vector<Span>& arguments, std::size_t index) {
  if (index == 0 || arguments.size() < index) return std::nullopt;
  return Span{arguments[index - 1].end, arguments[std::min(index, arguments.size() - 1)].end};
}

/// The comma and the space around it.
std::string_view separatorOf(std::string_view site) { return site.substr(0, site.find_first_not_of(", \t\r\n")); }

std::string inWolfram(std::string_view typed) {
  if (const auto size = parseDim3(typed)) {
    if (size->volume() == 0) throw Error("a size must be at least 1");
    // An axis of 1 that was typed stays, since a block needs as many axes as the thread count has.
    const auto axes =
        std::max<std::ptrdiff_t>(rankOf(*size), std::min<std::ptrdiff_t>(std::ranges::count(typed, ',') + 1, 3));
    std::vector<std::uint64_t> sizes{size->x, size->y, size->z};
    sizes.resize(axes);
    return sizesText(sizes);
  }
  const std::vector<Statement> parsed = parseSnippet(typed, {});
  if (!typed.empty() && (parsed.size() != 1 || parsed[0].isSilent))
    throw Error("a size is a number or a list, such as {16, 8}");
  return std::string(typed);
}

}  // namespace

CallSites::CallSites(const Source& source, const std::stop_token& stop) : m_text(source.text) {
  const Requests requests = requestsWithoutRunning(source, stop);
  for (const KernelCall& call : requests.calls) {
    const Load& load = requests.loads[call.load];
    m_sites.push_back(siteAt(load.spans, kBlockArgument));
    m_sites.push_back(siteAt(call.spans, load.specs.size()));
  }
}

std::optional<Span> CallSites::siteOf(std::size_t launch, Size size) const {
  const std::size_t at = 2 * launch + (size == Size::Threads ? 1 : 0);
  return at < m_sites.size() ? m_sites[at] : std::nullopt;
}

std::optional<std::string> CallSites::written(std::size_t launch, Size size) const {
  const auto site = siteOf(launch, size);
  if (!site) return std::nullopt;
  return std::string(site->in(m_text).substr(separatorOf(site->in(m_text)).size()));
}

TextEdits CallSites::set(std::size_t launch, Size size, std::string_view typed) {
  const auto old = siteOf(launch, size);
  if (!old) throw Error("this size can only be changed in the text");
  std::string replacement = inWolfram(trimmed(typed));
  if (!replacement.empty()) replacement.insert(0, old->size() == 0 ? ", " : separatorOf(old->in(m_text)));
  for (std::optional<Span>& site : m_sites) {
    if (!site || site->end < old->begin) continue;
    if (site != old && site->begin < old->end && site->end <= old->end) {
      site.reset();  // It lay within the old size.
      continue;
    }
    if (site->begin > old->begin) site->begin += replacement.size() - old->size();
    site->end += replacement.size() - old->size();
  }
  TextEdits edits{{*old, std::move(replacement)}};
  m_text = applyEdits(m_text, edits);
  return edits;
}

}  // namespace gridlens::cudalink
