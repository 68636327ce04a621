#include "gui/requests/device_requests.hpp"

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

Json device_params(const DeviceFields& fields) {
  Json params = Json::object();
  for (const auto& [key, value] : fields.asKeyValueRange()) {
    if (value.isEmpty()) continue;
    const std::string text = value.toStdString();
    params[key.toStdString()] = key == "interval" ? Json(parse_duration(text).count())
                                : key == "port"   ? Json(value.toInt())
                                                  : Json(text);
  }
  return params;
}

std::vector<Device> read_devices(const Json& result) {
  std::vector<Device> devices;
  for (const Json& device : list_in(result, "devices")) {
    const QString location = text_in(device, "site");
    devices.push_back({text_in(device, "name"), text_in(device, "address"), text_in(device, "via"),
                       location.isEmpty() ? text_in(device, "location") : location, text_in(device, "role"),
                       text_in(device, "version"), text_in(device, "status"), text_in(device, "error"),
                       text_in(device, "description"), number_in(device, "interval"),
                       number_in(device, "uptime_seconds"), member(device, "origin") == "settings"});
  }
  return devices;
}

Result<QString> read_device_test(const Json& result) {
  if (member(result, "status") != "ok") return {.error = text_in(result, "error")};
  QStringList read;
  QStringList missing;
  for (const auto& report : member(result, "resources").items()) {
    if (report.key() != "system")
      (status_in(report.value()) == Status::ok ? read : missing) << to_qt(report.key());
  }
  QStringList identity{text_in(result, "host_name"), text_in(result, "description").simplified().left(120)};
  identity.removeAll("");
  return {QString("%1 answers%2. It gives %3%4.")
              .arg(text_in(result, "address"), identity.isEmpty() ? "" : " as " + identity.join(", "),
                   read.isEmpty() ? "nothing that can be measured" : read.join(", "),
                   missing.isEmpty() || read.isEmpty() ? "" : ", but not " + missing.join(", "))};
}

Discovery read_discovery(const Json& result) {
  Discovery part{.total = count_in(result, "total"), .next = optional_member<int>(result, "next")};
  for (const Json& device : list_in(result, "devices")) {
    const QString known = text_in(device, "known");
    part.found.push_back({text_in(device, "address"), known.isEmpty() ? text_in(device, "name") : known,
                          text_in(device, "description").simplified(),
                          known.isEmpty() ? "" : "already polled"});
  }
  for (const Json& device : list_in(result, "refused"))
    part.found.push_back({.address = text_in(device, "address"), .obstacle = text_in(device, "error")});
  return part;
}

}  // namespace

void fetch_devices(Session& session, Callback<std::vector<Device>> reply) {
  session.call({}, "devices.list", {}, read_devices, std::move(reply));
}

void add_device(Session& session, const DeviceFields& fields, Callback<QString> reply) {
  const auto read = [](const Json& device) {
    return QString("Added %1, which %2 polls.").arg(text_in(device, "name"), text_in(device, "via"));
  };
  session.call({}, "devices.add", device_params(fields), read, std::move(reply));
}

void remove_device(Session& session, const QString& name, Callback<QString> reply) {
  session.call({}, "devices.remove", {{"name", name.toStdString()}}, say("Removed " + name + '.'),
               std::move(reply));
}

void test_device(Session& session, const DeviceFields& fields, const Callback<QString>& reply) {
  session.call({}, "devices.test", device_params(fields), read_device_test, flatten(reply));
}

void discover_devices(Session& session, const DeviceFields& fields, int offset, Callback<Discovery> reply) {
  Json params = device_params(fields);
  params["offset"] = offset;
  session.call({}, "devices.discover", std::move(params), read_discovery, std::move(reply));
}

}  // namespace blomers::gui
