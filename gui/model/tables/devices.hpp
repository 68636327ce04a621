// The SNMP devices that the pool's agents poll, as rows.
#pragma once

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

struct Device {
  QString name;
  QString address;
  QString via;  ///< the node whose agent polls it
  QString location;
  QString role;
  QString version;
  QString status;  ///< "ok", "down" or "waiting"
  QString error;
  QString description;
  std::optional<double> interval;  ///< none if it adapts
  std::optional<double> uptime;
  bool from_settings = false;  ///< then only its agent's settings file can remove it
};

QStringList device_titles();
/// A row's key is its device's name.
std::vector<Row> device_rows(const std::vector<Device>& devices);

}  // namespace blomers::gui
