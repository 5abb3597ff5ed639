#include "core/session/editing.hpp"

#include <array>

#include "core/directives/rewrite.hpp"
#include "core/languages/cudalink/call_sites.hpp"
#include "core/queries/hardware/block_shapes.hpp"

namespace gridlens::session {
namespace {

cudalink::CallSites::Size callSizeOf(LaunchPart part) {
  return part == LaunchPart::Block ? cudalink::CallSites::Size::Block : cudalink::CallSites::Size::Threads;
}

}  // namespace

TextEdits editLaunch(std::string_view text, std::size_t launch, LaunchPart part, std::string_view typed) {
  static constexpr std::array kSetters{setExtent, setBlock, setGrid, setSharedBytes};  // In the order of LaunchPart.
  return kSetters.at(static_cast<std::size_t>(part))(text, launch, typed);
}

TextEdits editConstant(std::string_view text, std::string_view name, std::string_view value) {
  return setConstant(text, name, value);
}

TextEdits editCeiling(std::string_view text, std::size_t launch, bool on, const Dim3& shown) {
  return setCeiling(text, launch, on, shown);
}

TextEdits editArgument(std::string_view text, std::size_t launch, std::size_t argument, std::string_view value) {
  return setArgument(text, launch, argument, value);
}

TextEdits editArguments(std::string_view text, std::size_t launch, const std::vector<std::string>& values) {
  return setArguments(text, launch, values);
}

TextEdits editBuffer(std::string_view text, std::string_view name, const BufferText& buffer) {
  return name.empty() ? addBuffer(text, buffer) : changeBuffer(text, name, buffer);
}

TextEdits dropBuffer(std::string_view text, std::string_view name) { return removeBuffer(text, name); }

TextEdits editShape(const Source& source, std::size_t launch, const Dim3& block) {
  return editsForShape(source, launch, block);
}

std::string withProposal(std::string_view text, std::string_view proposal) {
  if (proposal.empty() || !parseDirectives(text).empty()) return std::string(text);
  return applyEdits(text, insertDirectives(text, proposal));
}

SnippetCalls::SnippetCalls() : m_sites(std::make_shared<cudalink::CallSites>()) {}

SnippetCalls::SnippetCalls(const Source& source, const std::stop_token& stop)
    : m_sites(std::make_shared<cudalink::CallSites>(source, stop)) {}

const std::string& SnippetCalls::text() const { return m_sites->text(); }

std::optional<std::string> SnippetCalls::written(std::size_t launch, LaunchPart part) const {
  return m_sites->written(launch, callSizeOf(part));
}

TextEdits SnippetCalls::edit(std::size_t launch, LaunchPart part, std::string_view typed) {
  return m_sites->set(launch, callSizeOf(part), typed);
}

}  // namespace gridlens::session
