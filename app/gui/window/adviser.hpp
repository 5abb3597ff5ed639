#pragma once

#include <QObject>
#include <QPointer>

#include "app/gui/views/latest_job.hpp"
#include "app/gui/views/result.hpp"
#include "core/session/advising.hpp"

class QDialog;

namespace gridlens::gui {

class Document;
class FindingsList;
class Notices;
class Runner;

/// Once the user pauses, looks for a fix after a faulty run, and for a size that fails after a clean one. The findings
/// list offers what it finds, until the next edit.
class Adviser : public QObject {
  Q_OBJECT

 public:
  Adviser(Document& document, Runner& runner, FindingsList* findings, Notices* notices);

  bool isBusy() const { return m_job.isBusy(); }
  /// Writes a case of a sweep into the text, as one undo step.
  void load(const std::vector<Setting>& settings);

 private:
  void advise(const Result& result);
  void offer(const session::Advice& advice);
  void withdraw();
  void preview(const session::FixOffer& fix);

  Document& m_document;
  FindingsList* m_findings;
  Notices* m_notices;
  QPointer<QDialog> m_preview;
  LatestJob m_job;
};

}  // namespace gridlens::gui
