// Calls that list, test, find, add and remove SNMP devices.
#pragma once

#include "gui/model/tables/devices.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

/// Parameters of the `devices.*` methods, by name, as they were typed. Empty ones are left out.
using DeviceFields = QMap<QString, QString>;

/// One part of a search for devices.
struct Discovery {
  struct Found {
    QString address;
    QString name;
    QString description;
    QString obstacle;  ///< why it cannot be added, such as that it is polled already
  };

  std::vector<Found> found;
  int total = 0;            ///< addresses in the range
  std::optional<int> next;  ///< the offset of the next part, if there is one
};

// Those that take fields throw an InputError at a bad interval.

void fetch_devices(Session& session, Callback<std::vector<Device>> reply);
/// Gives a sentence that says what was done, as `remove_device` does.
void add_device(Session& session, const DeviceFields& fields, Callback<QString> reply);
void remove_device(Session& session, const QString& name, Callback<QString> reply);
/// Gives what the device is and what can be read of it. Fails if it does not answer.
void test_device(Session& session, const DeviceFields& fields, const Callback<QString>& reply);
void discover_devices(Session& session, const DeviceFields& fields, int offset, Callback<Discovery> reply);

}  // namespace blomers::gui
