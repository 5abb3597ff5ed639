#pragma once

#include <functional>

class QObject;

namespace gridlens::gui {

/// On Ctrl-C, a hang-up or SIGTERM, calls `lastWords` from the event loop and then dies of that signal. A second one
/// ends the program at once. Call it once; it lasts as long as `owner`.
void beforeTermination(QObject* owner, std::function<void()> lastWords);

}  // namespace gridlens::gui
