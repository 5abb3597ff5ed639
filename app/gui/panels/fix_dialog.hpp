#pragma once

#include <QDialog>

#include "core/session/advising.hpp"

namespace gridlens::gui {

/// Shows what a fix changes, and what it was tried on. Accepting it means "apply".
class FixDialog final : public QDialog {
 public:
  FixDialog(const session::FixOffer& fix, QWidget* parent);
};

}  // namespace gridlens::gui
