#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text_edit.hpp"
#include "core/model/buffer_text.hpp"
#include "core/model/source.hpp"

namespace gridlens::cudalink {
class CallSites;
}  // namespace gridlens::cudalink

namespace gridlens::session {

// The edits that controls make to a text, which leave all else as the user wrote it. core/directives/rewrite.hpp has
// the details. Each throws an Error if the directives are malformed, or if what it is given would not parse.

enum class LaunchPart { Extent, Block, Grid, SharedBytes };

TextEdits editLaunch(std::string_view text, std::size_t launch, LaunchPart part, std::string_view typed);
TextEdits editConstant(std::string_view text, std::string_view name, std::string_view value);
/// `shown` is the extent when it is turned on, and the present grid when it is turned off.
TextEdits editCeiling(std::string_view text, std::size_t launch, bool on, const Dim3& shown);
TextEdits editArgument(std::string_view text, std::size_t launch, std::size_t argument, std::string_view value);
TextEdits editArguments(std::string_view text, std::size_t launch, const std::vector<std::string>& values);
/// With no name, it adds one.
TextEdits editBuffer(std::string_view text, std::string_view name, const BufferText& buffer);
TextEdits dropBuffer(std::string_view text, std::string_view name);
/// Gives the launch this block, and a grid that still reaches as far.
TextEdits editShape(const Source& source, std::size_t launch, const Dim3& block);
/// The text with the proposed directives in it, unless it has its own.
std::string withProposal(std::string_view text, std::string_view proposal);

/// The calls of a snippet that has no directives. Their Block and their Extent can be edited.
class SnippetCalls {
 public:
  SnippetCalls();
  /// Evaluates the snippet, but runs and compiles nothing. Throws Cancelled.
  SnippetCalls(const Source& source, const std::stop_token& stop);

  /// The snippet, with the edits that `edit` has returned.
  const std::string& text() const;
  /// Empty where the call leaves it out. Nothing if it cannot be edited.
  std::optional<std::string> written(std::size_t launch, LaunchPart part) const;
  TextEdits edit(std::size_t launch, LaunchPart part, std::string_view typed);

 private:
  std::shared_ptr<cudalink::CallSites> m_sites;
};

}  // namespace gridlens::session
