#pragma once

#include <optional>
#include <stop_token>

#include "core/directives/experiment.hpp"

namespace gridlens::cudalink {

/// Where a snippet gives the two sizes of each kernel call, so that they can be edited without evaluating it again.
class CallSites {
 public:
  enum class Size { Block, Threads };

  CallSites() = default;
  /// Runs and compiles nothing, so it sees no call after one that needs an earlier result, or after an error.
  /// Throws Cancelled.
  explicit CallSites(const Source& source, const std::stop_token& stop = {});

  /// The snippet, with the edits that `set` has returned.
  const std::string& text() const { return m_text; }
  /// Empty where the size is left to CUDALink. Nothing if the call is not seen, or not written with square brackets.
  std::optional<std::string> written(std::size_t launch, Size size) const;
  /// `typed` is Wolfram text, or numbers in any launch notation. Empty text removes the argument. Throws Error.
  TextEdits set(std::size_t launch, Size size, std::string_view typed);

 private:
  std::optional<Span> siteOf(std::size_t launch, Size size) const;

  std::string m_text;
  /// Two for each call. A site starts where the argument before it ends, and is empty if its own is left out.
  std::vector<std::optional<Span>> m_sites;
};

}  // namespace gridlens::cudalink
