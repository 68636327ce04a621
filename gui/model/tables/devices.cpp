#include "gui/model/tables/devices.hpp"

namespace blomers::gui {

QStringList device_titles() {
  return {"Device", "Status",    "Address", "Location", "Role",
          "SNMP",   "Polled by", "Every",   "Up for",   "Description"};
}

std::vector<Row> device_rows(const std::vector<Device>& devices) {
  std::vector<Row> rows;
  rows.reserve(devices.size());
  for (const Device& device : devices) {
    const bool down = device.status == "down";
    const Cell status = device.status == "ok" ? Cell{"● ok", Tone::good}
                        : down                ? Cell{"✕ down", Tone::bad, {}, {}, device.error}
                                              : Cell{"○ " + device.status, Tone::absent};
    rows.push_back({device.name,
                    {{device.name},
                     status,
                     {device.address},
                     {device.location},
                     {device.role},
                     {'v' + device.version},
                     {device.via},
                     device.interval ? number_cell(device.interval, Unit::seconds) : Cell{"adaptive"},
                     device.uptime ? Cell{format_age(*device.uptime), Tone::plain, device.uptime}
                                   : Cell{"—", Tone::absent},
                     down ? Cell{device.error, Tone::bad} : Cell{device.description.simplified()}}});
  }
  return rows;
}

}  // namespace blomers::gui
