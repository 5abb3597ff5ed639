#include "core/platform/interruption.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace gridlens {
namespace {

// A signal handler may post to a semaphore, but not run the callbacks of a stop source.
sem_t pressed;
std::atomic<bool> wasPressed = false;

extern "C" void noteInterruption(int /*signal*/) {
  wasPressed = true;
  sem_post(&pressed);
}

}  // namespace

void Interruption::listen() {
  if (std::exchange(m_isListening, true)) return;
  struct sigaction action{};
  if (sigaction(SIGINT, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  sem_init(&pressed, 0, 0);
  m_listener = std::thread([this] {
    while (sem_wait(&pressed) != 0) continue;
    if (wasPressed) m_source.request_stop();
  });
  action.sa_handler = noteInterruption;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
}

Interruption::~Interruption() {
  if (!m_listener.joinable()) return;
  std::signal(SIGINT, SIG_DFL);
  sem_post(&pressed);
  m_listener.join();
}

void Interruption::passOn() const {
  if (m_listener.joinable() && wasPressed) std::raise(SIGINT);
}

}  // namespace gridlens
