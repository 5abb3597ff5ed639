#include "app/gui/window/device_box.hpp"

#include "app/gui/panels/notices.hpp"
#include "app/gui/views/wording.hpp"
#include "app/gui/window/workspace.hpp"
#include "core/session/devices.hpp"

namespace gridlens::gui {

DeviceBox::DeviceBox(Workspace* workspace)
    : m_workspace(workspace), m_search([this](const QString& problem) {
        showChosen();
        m_workspace->notices()->attempt([&] { throw Error(problem.toStdString()); });
      }) {
  setAccessibleName("Device");
  setToolTip("The device whose launch limits and occupancy apply");
  setSizeAdjustPolicy(AdjustToContents);
  for (const DeviceProfile& device : deviceProfiles()) addItem(qs(device.name), qs(device.id));
  addItem("This GPU", qs(std::string(session::presentDeviceId())));
  showChosen();
  connect(this, &QComboBox::currentIndexChanged, this, [this] { choose(currentData().toString()); });
}

void DeviceBox::choose(const QString& id) {
  m_search.submit([this, id](const std::stop_token&) -> LatestJob::Delivery {
    return [this, device = &session::deviceNamed(id.toStdString())] {
      m_workspace->runner().options().device = device;
      m_workspace->run();
    };
  });
}

void DeviceBox::showChosen() {
  const QSignalBlocker quiet(this);
  setCurrentIndex(findData(qs(m_workspace->runner().options().device->id)));
}

}  // namespace gridlens::gui
