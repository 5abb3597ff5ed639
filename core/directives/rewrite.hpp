#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text_edit.hpp"
#include "core/directives/experiment.hpp"
#include "core/model/buffer_text.hpp"

// Changes to an experiment's text that leave everything else as the user wrote it. Each takes the text as it is now
// and returns the edits, none if nothing changes. `launch` counts the text's launches from 0. Each throws an Error
// if the directives are malformed, if there is no such launch or name, or if what it is given would not parse.

namespace gridlens {

/// Sets a directive's constant or, failing that, a #define or file-scope constant of the text.
TextEdits setConstant(std::string_view text, std::string_view name, std::string_view value);

/// `tuple` is an expression, or up to three of them in any launch notation: "n / 2", "32, 8", "32x8", "dim3(32, 8)".
/// Where the launch has a name in the place of the tuple or of one axis, and the new value is a plain number, the
/// constant or #define behind the name is edited instead, so that the kernel and the other tuples follow.
/// For a Triton launch it sets num_warps.
TextEdits setBlock(std::string_view text, std::size_t launch, std::string_view tuple);
/// As setBlock. It replaces `cover`, and so turns Ceiling off.
TextEdits setGrid(std::string_view text, std::size_t launch, std::string_view tuple);
/// As setBlock, for the arguments of `cover`. It turns Ceiling on.
TextEdits setExtent(std::string_view text, std::size_t launch, std::string_view tuple);

/// On: the grid becomes cover(…) of the recognised round-up's numerators, else of the shape of a buffer of size
/// `shown`, else of `shown` itself. Off: the grid becomes the numbers of `shown`, which is then the present grid.
TextEdits setCeiling(std::string_view text, std::size_t launch, bool on, const Dim3& shown);

/// Empty text removes it.
TextEdits setSharedBytes(std::string_view text, std::size_t launch, std::string_view bytes);
TextEdits setArgument(std::string_view text, std::size_t launch, std::size_t argument, std::string_view value);
TextEdits setArguments(std::string_view text, std::size_t launch, const std::vector<std::string>& values);

BufferText bufferText(const BufferDirective& buffer);
/// Adds it before the first launch.
TextEdits addBuffer(std::string_view text, const BufferText& buffer);
/// A new name is carried into the launches, expectations and waivers.
TextEdits changeBuffer(std::string_view text, std::string_view name, const BufferText& buffer);
/// Removes its line and its expectations and waivers. Launches that pass it are left for the user to mend.
TextEdits removeBuffer(std::string_view text, std::string_view name);

/// Inserts whole `//@` lines, such as LaunchPlan::proposal, with the text's own line ends: after the last directive
/// or, if there is none, after the comment that opens the file.
TextEdits insertDirectives(std::string_view text, std::string_view lines);

}  // namespace gridlens
