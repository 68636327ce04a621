#include "core/settings/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace blomers::settings {
namespace {

[[noreturn]] void refuse_at(const Location& where, const std::string& cause) {
  if (where.file.empty()) throw InputError(cause);
  throw InputError(where, cause);
}

}  // namespace

const Key& find_key(std::span<const Key> keys, std::string_view name, const Location& where) {
  const auto found = std::ranges::find(keys, name, &Key::name);
  if (found != keys.end()) return *found;
  std::vector<std::string_view> names;
  for (const Key& key : keys) names.emplace_back(key.name);
  refuse_at(where, fmt::format("there is no setting {}{}", in_quotes(name), did_you_mean(name, names)));
}

void apply_settings(std::span<const Key> keys, std::span<const Setting> settings) {
  for (const Setting& setting : settings) {
    const Key& key = find_key(keys, setting.key, setting.where);
    try {
      key.read(setting.value);
    } catch (const InputError& error) {
      refuse_at(setting.where, fmt::format("{}: {}", setting.key, error.what()));
    }
  }
}

bool read_truth(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw InputError(in_quotes(text) + " should be true or false");
}

double read_share(std::string_view text) {
  std::string_view digits = trim(text);
  const bool percent = digits.ends_with('%');
  if (percent) digits = trim(digits.substr(0, digits.size() - 1));
  const double share = parse_number<double>(digits).value_or(0) / (percent ? 100 : 1);
  if (share <= 0 || share > 1) {
    throw InputError(in_quotes(text) + " should be a share above 0 and up to 1, such as 0.9 or 90%");
  }
  return share;
}

long long read_whole(std::string_view text, long long low, long long high) {
  const auto number = parse_number<long long>(trim(text));
  if (!number || *number < low || *number > high) {
    throw InputError(fmt::format("{} should be a whole number from {} to {}", in_quotes(text), low, high));
  }
  return *number;
}

Seconds read_duration(std::string_view text, Seconds low, Seconds high) {
  const Seconds span = parse_duration(text);
  if (span < low || span > high) {
    throw InputError(
        fmt::format("{} should be from {} to {}", in_quotes(text), show_duration(low), show_duration(high)));
  }
  return span;
}

std::vector<std::string> read_list(std::string_view text) {
  std::vector<std::string> entries;
  for (const std::string_view entry : split(text, ",")) {
    if (!trim(entry).empty()) entries.emplace_back(trim(entry));
  }
  return entries;
}

std::string show_duration(Seconds span) {
  for (const auto& [length, unit] : {std::pair{86'400.0, 'd'}, {3600.0, 'h'}, {60.0, 'm'}}) {
    if (span.count() > 120 && std::fmod(span.count(), length) == 0)
      return fmt::format("{}{}", span.count() / length, unit);
  }
  return fmt::format("{}s", span.count());
}

std::string show_bytes(Bytes size) {
  for (const auto& [length, unit] : {std::pair{std::int64_t{1} << 30, "GiB"},
                                     {1'000'000'000, "GB"},
                                     {1 << 20, "MiB"},
                                     {1'000'000, "MB"},
                                     {1 << 10, "KiB"}}) {
    if (size.count % length == 0) return fmt::format("{}{}", size.count / length, unit);
  }
  return fmt::format("{}B", size.count);
}

}  // namespace blomers::settings
