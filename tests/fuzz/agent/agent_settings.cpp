// A file of settings is taken or refused with an InputError, and what is shown of it reads back.
#include <cstdint>
#include <cstdlib>

#include "subagents/service/settings/settings.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  agent::Settings taken;
  auto keys = agent::live_keys(taken);
  for (settings::Key& key : agent::startup_keys(taken)) keys.push_back(std::move(key));
  try {
    const auto file = settings::parse_settings({reinterpret_cast<const char*>(data), size}, "fuzz.toml");
    apply_settings(keys, file.settings);
  } catch (const InputError&) {
    return 0;
  }
  for (const settings::Key& key : keys) {
    const std::string toml = settings::format_settings({{key.name, key.show()}});
    if (settings::parse_settings(toml, "shown.toml").settings.at(0).key != key.name) std::abort();
  }
  return 0;
}
