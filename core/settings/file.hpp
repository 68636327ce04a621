// A TOML file of settings, read as flat keys and text, which is also what flags and requests give.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace blomers::settings {

struct Setting {
  std::string key;    ///< dotted, in lower case and with "_" for "-": "cpu.interval"
  std::string value;  ///< the entries of a list are joined by ", "
  Location where;
};

/// One `[[name]]` table.
struct Section {
  std::string name;
  Location where;
  std::vector<Setting> settings;  ///< their keys do not start with the name
};

/// In the file's order.
struct File {
  std::vector<Setting> settings;
  std::vector<Section> sections;
};

/// Throws an InputError with the file, line and cause. It never quotes a value, which may be a secret.
File parse_settings(std::string_view toml, const std::string& file);

/// Reads at most 1 MiB, in any encoding that `read_text_file` knows.
File read_settings(const std::filesystem::path& path);

/// TOML that reads back as `settings`.
std::string format_settings(const std::vector<Setting>& settings);

/// Reads "KEY=VALUE" from a command line. Throws an InputError.
Setting parse_assignment(std::string_view text);

/// A key as people type it, as `Setting::key` has it.
std::string normal_key(std::string_view key);

}  // namespace blomers::settings
