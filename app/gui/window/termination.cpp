#include "app/gui/window/termination.hpp"

#include <sys/eventfd.h>

#include <QSocketNotifier>
#include <csignal>

namespace gridlens::gui {
namespace {

int wakeUp = -1;
volatile std::sig_atomic_t received = 0;

extern "C" void noteSignal(int signal) {
  received = signal;
  eventfd_write(wakeUp, 1);
}

}  // namespace

void beforeTermination(QObject* owner, std::function<void()> lastWords) {
  wakeUp = eventfd(0, EFD_CLOEXEC);
  if (wakeUp < 0) return;
  auto* notifier = new QSocketNotifier(wakeUp, QSocketNotifier::Read, owner);
  QObject::connect(notifier, &QSocketNotifier::activated, owner, [lastWords = std::move(lastWords)] {
    lastWords();
    std::raise(received);
  });
  struct sigaction noting{};
  noting.sa_handler = noteSignal;
  noting.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGHUP, SIGTERM}) {
    struct sigaction old{};
    // nohup, and a shell's background jobs, ask for some to be ignored.
    if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler != SIG_IGN) sigaction(signal, &noting, nullptr);
  }
}

}  // namespace gridlens::gui
