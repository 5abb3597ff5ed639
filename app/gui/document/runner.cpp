#include "app/gui/document/runner.hpp"

#include <filesystem>

#include "core/advice/hints.hpp"
#include "core/device/hosted_run.hpp"
#include "core/engine/gpu/backend.hpp"
#include "core/languages/frontend.hpp"
#include "core/languages/make_plan.hpp"
#include "core/queries/judge/judge.hpp"

namespace gridlens::gui {
namespace {

constexpr int kDragGraceMs = 200;
constexpr int kPauseBeforeHintsMs = 20;
constexpr int kPauseBeforeUnoptimisedMs = 600;

std::string codeOf(const Source& source) { return source.file + '\n' + blankDirectives(source.text); }

}  // namespace

Runner::Runner(QObject* parent) : QObject(parent), m_run([this](const QString& why) { fail({{why.toStdString()}}); }) {
  m_grace.setSingleShot(true);
  m_pause.setSingleShot(true);
  connect(&m_grace, &QTimer::timeout, this, &Runner::startWaiting);
  connect(&m_pause, &QTimer::timeout, this, &Runner::followUp);
}

void Runner::run(Source source, Cause cause) {
  if (cause == Cause::Request) m_requestedCode = codeOf(source);
  m_cause = cause == Cause::Adjustment && codeOf(source) != m_requestedCode ? Cause::Edit : cause;
  source.architecture = m_options.backend == Backend::Gpu ? gpu::kPresentArchitecture : Source{}.architecture;
  m_waiting = std::move(source);
  const qint64 graceLeft = m_dragging && isRunning() ? kDragGraceMs - m_age.elapsed() : 0;
  if (graceLeft > 0)
    m_grace.start(static_cast<int>(graceLeft));
  else
    startWaiting();
}

void Runner::startWaiting() {
  if (!m_waiting) return;
  m_grace.stop();
  m_pause.stop();
  m_followUp.cancel();
  m_last = {};
  m_age.start();
  m_progress = std::make_shared<std::atomic<double>>(-1);

  m_run.submit([this, source = *std::exchange(m_waiting, {}), options = m_options, cause = m_cause,
                progress = m_progress](const std::stop_token& stop) mutable -> LatestJob::Delivery {
    try {
      const bool hosted = isHosted(source);
      if (hosted ? cause != Cause::Request
                 : cause == Cause::Edit && frontendOf(source).hostCodeOf(source) != HostCode::None) {
        return [this, hosted] {
          emit held(hosted);
          end();
        };
      }
      if (hosted) {
        *progress = 0;
        return runHostCode(std::move(source), options, stop);
      }
      auto run = std::make_shared<Run>(runSource(source, options, stop, [&](double share) { *progress = share; }));
      return [this, result = Result{std::move(source), std::move(run)}] {
        m_last = result;
        emit finished(result);
        end();
      };
    } catch (const TooLarge& refusal) {
      return [this, refusal] {
        emit tooLarge(refusal);
        end();
      };
    } catch (const Error& error) {
      return [this, errors = error.diagnostics()] { fail(errors); };
    }
  });
  emit runningChanged();
}

LatestJob::Delivery Runner::runHostCode(Source source, const RunOptions& options, const std::stop_token& stop) {
  // A window has no folder that its user knows of, but a command line's arguments may rely on one.
  const std::string folder = source.arguments.empty() ? std::filesystem::path(source.file).parent_path() : "";
  auto hosted = std::make_shared<const HostedRun>(runHosted(source, options, std::nullopt, stop, folder));
  return [this, result = HostedResult{std::move(source), std::move(hosted)}] {
    emit hostFinished(result);
    end();
  };
}

void Runner::adopt(const Result& result) {
  cancel();
  m_last = result;
  emit finished(result);
  end();
}

void Runner::fail(const std::vector<Diagnostic>& errors) {
  emit failed(errors);
  end();
}

void Runner::end() {
  startWaiting();
  scheduleFollowUp();
  emit runningChanged();
}

void Runner::cancel() {
  m_waiting.reset();
  m_last = {};
  m_grace.stop();
  m_pause.stop();
  m_run.cancel();
  m_followUp.cancel();
  emit runningChanged();
}

void Runner::setDragging(bool dragging) {
  m_dragging = dragging;
  if (dragging) return;
  startWaiting();
  scheduleFollowUp();
}

std::optional<double> Runner::progress() const {
  if (!m_progress || *m_progress < 0) return std::nullopt;
  return m_progress->load();
}

void Runner::scheduleFollowUp() {
  if (!m_last.run || m_dragging) return;
  m_wasClean = !m_last.run->hasErrors();
  m_pause.start(m_wasClean ? kPauseBeforeUnoptimisedMs : kPauseBeforeHintsMs);
}

void Runner::followUp() {
  m_followUp.submit([this, last = std::exchange(m_last, {})](const std::stop_token& stop) -> LatestJob::Delivery {
    auto run = std::make_shared<Run>(*last.run);
    addHints(*run, last.source, stop);

    // The optimiser removes some faulty accesses, such as a read whose value is never used.
    Result unoptimised{last.source};
    if (!run->hasErrors() && !last.source.debug && run->backend == Backend::Cpu) {
      unoptimised.source.debug = true;
      try {
        auto second = std::make_shared<Run>(runSource(unoptimised.source, run->options, stop));
        addHints(*second, unoptimised.source, stop);
        if (second->hasErrors()) unoptimised.run = std::move(second);
      } catch (const Error&) {
        unoptimised.run = nullptr;  // Too slow or unsupported that way, which says nothing against the kernel.
      }
    }
    return [this, result = Result{last.source, std::move(run)}, unoptimised] {
      emit hinted(result);
      if (unoptimised.run) emit foundUnoptimised(unoptimised);
    };
  });
}

}  // namespace gridlens::gui
