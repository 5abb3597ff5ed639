#include "app/gui/views/latest_job.hpp"

#include <QCoreApplication>
#include <utility>

#include "core/base/error.hpp"

namespace gridlens::gui {

LatestJob::~LatestJob() { cancel(); }

void LatestJob::submit(Work work, bool letRunningFinish) {
  if (!letRunningFinish) cancel();
  {
    const std::scoped_lock lock(m_mutex);
    m_waiting = std::move(work);
    m_waitingNumber = ++m_submitted;
  }
  if (!m_thread.joinable()) m_thread = std::jthread([this](const std::stop_token& closing) { serve(closing); });
  m_changed.notify_all();
}

void LatestJob::cancel() {
  m_settled = m_submitted;
  m_oldestWanted = m_submitted + 1;
  const std::scoped_lock lock(m_mutex);
  m_waiting = nullptr;
  m_stop.request_stop();
}

void LatestJob::wait() {
  while (isBusy()) {
    {
      std::unique_lock lock(m_mutex);
      m_changed.wait(lock, [this] { return !m_running && !m_waiting; });
    }
    QCoreApplication::sendPostedEvents(&m_receiver);
  }
}

void LatestJob::serve(const std::stop_token& closing) {
  std::unique_lock lock(m_mutex);
  while (m_changed.wait(lock, closing, [this] { return m_waiting != nullptr; })) {
    Work work = std::exchange(m_waiting, nullptr);
    const std::uint64_t number = m_waitingNumber;
    m_stop = {};
    const std::stop_token stop = m_stop.get_token();
    m_running = true;
    lock.unlock();

    QMetaObject::invokeMethod(
        &m_receiver,
        [this, number, delivery = attempt(work, stop)] {
          if (number < m_oldestWanted) return;
          m_settled = number;
          if (delivery) delivery();
        },
        Qt::QueuedConnection);
    work = nullptr;

    lock.lock();
    m_running = false;
    m_changed.notify_all();
  }
}

LatestJob::Delivery LatestJob::attempt(const Work& work, const std::stop_token& stop) const {
  QString message;
  try {
    return work(stop);
  } catch (const Cancelled&) {
    return {};
  } catch (const Error& error) {
    message = QString::fromStdString(error.diagnostics().empty() ? error.what() : error.diagnostics().front().message);
  } catch (const std::bad_alloc&) {
    message = QObject::tr("There is not enough memory to show this.");
  } catch (const std::exception& error) {
    message = QString::fromUtf8(error.what());
  }
  if (!m_failed) return {};
  return [this, message] { m_failed(message); };
}

}  // namespace gridlens::gui
