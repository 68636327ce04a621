#include "subagents/service/devices/requests.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::agent {

settings::Section device_table_in(const Json& params) {
  settings::Section table{"device"};
  std::vector<std::string_view> keys = split("name address site role interval");
  std::ranges::copy(split(login_params), std::back_inserter(keys));
  for (const std::string_view key : keys) {
    const Json& value = member(params, key);
    const bool is_duration = key == "interval" || key == "timeout";
    const bool may_be_number = is_duration || key == "retries" || key == "version";
    std::string text = value.is_number() && may_be_number
                           ? dump_json(value) + (is_duration ? "s" : "")
                           : optional_member<std::string>(params, key).value_or("");
    // The table is stored as TOML, which holds nothing else.
    if (!is_utf8(text)) refuse_member(key, "UTF-8 text");
    if (!text.empty()) table.settings.push_back({std::string(key), std::move(text)});
  }
  if (std::ranges::count(table.settings, "user", &settings::Setting::key) > 0)
    set_default(table, "version", "3");
  return table;
}

void set_default(settings::Section& table, const std::string& key, const std::string& value) {
  if (std::ranges::count(table.settings, key, &settings::Setting::key) == 0)
    table.settings.push_back({key, value});
}

}  // namespace blomers::agent
