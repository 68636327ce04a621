// The Devices view: the switches, storage and other machines that are polled over SNMP.
#pragma once

#include "gui/model/tables/devices.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class DevicesView : public View {
 public:
  explicit DevicesView(ViewContext& context);

  bool ready() const override { return devices_.answered(); }

 private:
  void show_devices();
  void add_menu(QMenu* menu, const QString& name);
  /// Null if there is none.
  const Device* find_device(const QString& name) const;

  Poller<std::vector<Device>> devices_;
  TableModel rows_{device_titles()};
  Table* table_ = new Table("devices", rows_);
};

}  // namespace blomers::gui
