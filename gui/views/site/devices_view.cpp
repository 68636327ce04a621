#include "gui/views/site/devices_view.hpp"

#include "gui/requests/device_requests.hpp"
#include "gui/views/site/device_actions.hpp"

namespace blomers::gui {

DevicesView::DevicesView(ViewContext& context)
    : View(context),
      devices_(
          session(), *this, [this](auto reply) { fetch_devices(session(), std::move(reply)); },
          [this] { show_devices(); }) {
  QLineEdit* const search = make_field("device search", "Find a device");
  QPushButton* const add =
      context.button_for("&Add a device…", [&context] { return add_device_action(context); });
  QPushButton* const discover =
      context.button_for("&Discover…", [&context] { return discover_action(context); });
  set_content(make_column({make_row({search, add, discover}, search), table_}, table_));
  table_->stretch_column(static_cast<int>(device_titles().size()) - 1,
                         columns_titled(device_titles(), {"SNMP", "Role", "Up for", "Every"}));
  table_->sortByColumn(0, Qt::AscendingOrder);
  connect(search, &QLineEdit::textChanged, table_, &Table::search);
  connect(table_, &Table::opened, &context, &ViewContext::show_node);
  connect(table_, &Table::menu_wanted, this, &DevicesView::add_menu);
  connect(&session(), &Session::access_changed, this, &DevicesView::show_devices);
}

void DevicesView::show_devices() {
  rows_.replace(device_rows(devices_.value().value_or(std::vector<Device>())));
  const QString missing = why_no_list("the devices", devices_.value().has_value(), devices_.error());
  table_->show_notice(
      missing.isEmpty() && rows_.rowCount() == 0
          ? "No device is polled.\n\nAdd a switch, a file server or any other machine that speaks SNMP, "
            "or discover those in a range of addresses."
          : missing);
}

void DevicesView::add_menu(QMenu* menu, const QString& name) {
  const Device* const device = find_device(name);
  if (device == nullptr) return;
  menu->addAction("&Open the node", this, [this, name] { context().show_node(name); });
  menu->addAction("Show its &graphs", this, [this, name] { context().show_graphs({name}); });
  menu->addSeparator();
  context().add_to(*menu, test_device_action(context(), *device));
  context().add_to(*menu, remove_device_action(context(), *device));
}

const Device* DevicesView::find_device(const QString& name) const {
  if (!devices_.value()) return nullptr;
  const auto found = std::ranges::find(*devices_.value(), name, &Device::name);
  return found != devices_.value()->end() ? &*found : nullptr;
}

}  // namespace blomers::gui
