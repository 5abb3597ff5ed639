#pragma once

#include <string>
#include <vector>

#include "core/model/run.hpp"
#include "core/session/session.hpp"

// Python that runs by itself, and starts a device when it needs one: see app/python/gridlens/live.py.

namespace gridlens::session {

/// `gridlens device`. To the requests of core/languages/host.hpp it adds two, whose answers are JSON:
///   report [view, colour]   {"report": as `run --json`, "text", "view": a Viewer's id}, for all that has happened
///                           since the last one. Nothing if there was no launch, finding or refusal.
///   view request            What the Viewer answers.
/// See serveParent for `interrupts`. Throws Error.
void playDevice(const Source& source, const RunOptions& options, const std::string& interrupts);

/// `gridlens python`: runs Python with the source's arguments, and gives the exit status. Each of its processes starts
/// its device with `deviceOptions`. Throws Error.
int runPython(const Source& source, const std::vector<std::string>& deviceOptions);

}  // namespace gridlens::session
