// The keys that a program knows, and readers for their values.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/settings/file.hpp"
#include "core/units.hpp"

namespace blomers::settings {

struct Key {
  std::string name;
  std::string help;
  /// Stores the value, or throws an InputError with the cause alone.
  std::function<void(const std::string&)> read;
  std::function<std::string()> show;  ///< text that `read` accepts; may be empty where nothing is shown
};

/// The key called `name`. Throws an InputError at `where` that suggests a likely one.
const Key& find_key(std::span<const Key> keys, std::string_view name, const Location& where = {});

/// Reads each setting in turn. Throws an InputError with its place, its key and the cause, so apply
/// them to a copy if a failure must change nothing.
void apply_settings(std::span<const Key> keys, std::span<const Setting> settings);

// Each reader throws an InputError with the cause.

/// "true", "yes" or "on"; "false", "no" or "off".
bool read_truth(std::string_view text);
/// "0.9" or "90%", above 0 and up to 1.
double read_share(std::string_view text);
long long read_whole(std::string_view text, long long low, long long high);
Seconds read_duration(std::string_view text, Seconds low, Seconds high);
/// The non-empty entries between commas, trimmed.
std::vector<std::string> read_list(std::string_view text);

// Unlike the forms for people in units.hpp, these read back exactly.
std::string show_duration(Seconds span);
std::string show_bytes(Bytes size);

}  // namespace blomers::settings
