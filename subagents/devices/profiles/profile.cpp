#include "subagents/devices/profiles/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/file.hpp"
#include "core/settings/keys.hpp"
#include "core/text.hpp"
#include "subagents/devices/profiles/shipped_texts.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;
using Start = OidPattern::Start;

constexpr std::size_t most_arcs = 32;
constexpr std::size_t most_alternatives = 16;
constexpr std::size_t most_rules = 100;

/// The arcs of ".1.2.3", or none of "".
Oid read_arcs(std::string_view arcs, std::string_view whole) {
  Oid read;
  for (const std::string_view arc : split(arcs, ".")) {
    if (const auto number = parse_number<std::uint32_t>(arc)) read.push_back(*number);
  }
  const bool well_formed = std::ranges::count(arcs, '.') == std::ssize(read) &&
                           (arcs.empty() || (arcs.starts_with('.') && !arcs.ends_with('.')));
  if (!well_formed || read.size() > most_arcs) {
    throw InputError(
        in_quotes(whole) +
        R"( is not an OID; write it in numbers, as "1.3.6.1.4.1.9.2.1.58.0" or "enterprises.9.2.1.58.0")");
  }
  return read;
}

OidPattern read_pattern(std::string_view text) {
  struct Prefix {
    std::string_view text;
    OidPattern pattern;
  };
  // As snmpwalk prints them, with and without MIBs.
  const std::array<Prefix, 8> prefixes{{{"1.3.6.1", {Start::root, {1, 3, 6, 1}}},
                                        {".1.3.6.1.4.1", {Start::root, {1, 3, 6, 1, 4, 1}}},
                                        {".1.3.6.1.2.1", {Start::root, {1, 3, 6, 1, 2, 1}}},
                                        {"iso.3.6.1", {Start::root, {1, 3, 6, 1}}},
                                        {"enterprises", {Start::root, {1, 3, 6, 1, 4, 1}}},
                                        {"SNMPv2-SMI::enterprises", {Start::root, {1, 3, 6, 1, 4, 1}}},
                                        {"{model}", {Start::model}},
                                        {"{family}", {Start::family}}}};
  const auto* prefix =
      std::ranges::find_if(prefixes, [&](const Prefix& p) { return text.starts_with(p.text); });
  if (prefix == prefixes.end()) return {Start::under, read_arcs(text, text)};
  OidPattern pattern = prefix->pattern;
  for (const std::uint32_t arc : read_arcs(text.substr(prefix->text.size()), text))
    pattern.arcs.push_back(arc);
  return pattern;
}

std::vector<OidPattern> read_patterns(const std::string& text) {
  std::vector<OidPattern> patterns;
  for (const std::string& entry : settings::read_list(text)) patterns.push_back(read_pattern(entry));
  if (patterns.empty() || patterns.size() > most_alternatives)
    throw InputError(fmt::format("give from 1 to {} OIDs", most_alternatives));
  return patterns;
}

bool has_start(const std::vector<OidPattern>& patterns, Start start) {
  return std::ranges::count(patterns, start, &OidPattern::start) > 0;
}

std::vector<OidPattern> read_starts(const std::string& text) {
  std::vector<OidPattern> patterns = read_patterns(text);
  if (has_start(patterns, Start::under))
    throw InputError(R"(give whole OIDs, such as "enterprises.9.9.109" or "{family}.1.39")");
  return patterns;
}

std::vector<Oid> read_object_ids(const std::string& text) {
  std::vector<Oid> ids;
  for (const std::string& entry : settings::read_list(text)) {
    OidPattern pattern = read_pattern(entry);
    if (pattern.start != Start::root) throw InputError(R"(give whole OIDs, such as "enterprises.9")");
    ids.push_back(std::move(pattern.arcs));
  }
  return ids;
}

Bytes read_unit(const std::string& text) {
  if (const auto bytes = parse_number<std::int64_t>(text); bytes > 0) return Bytes{*bytes};
  const bool starts_with_number = !text.empty() && text.front() >= '0' && text.front() <= '9';
  const std::string refusal = in_quotes(text) + R"( should be a size above 0, such as "KiB", "MB" or 4096)";
  Bytes unit;
  try {
    unit = parse_bytes(starts_with_number ? text : '1' + text);
  } catch (const InputError&) {
    throw InputError(refusal);
  }
  if (unit < Bytes{1}) throw InputError(refusal);
  return unit;
}

double read_scale(const std::string& text) {
  const double scale = parse_number<double>(trim(text)).value_or(0);
  if (scale <= 0) throw InputError(in_quotes(text) + " should be a number above 0, such as 0.01");
  return scale;
}

/// `has_under` tells whether objects may be given by their last arcs.
std::vector<settings::Key> rule_keys(Rule& rule, bool has_under) {
  std::vector<settings::Key> keys;
  const auto add = [&](const char* name, std::function<void(const std::string&)> read) {
    keys.push_back({name, "", std::move(read)});
  };
  const auto add_object = [&](const char* name, Quantity quantity) {
    add(name, [&rule, quantity, has_under](const std::string& text) {
      rule.objects[quantity] = read_patterns(text);
      if (!has_under && has_start(rule.objects[quantity], Start::under))
        throw InputError(in_quotes(text) +
                         R"( is only the end of an OID; give all of it, or its start as "under")");
    });
  };
  add("under", [&rule](const std::string& text) { rule.under = read_starts(text); });
  add("scale", [&rule](const std::string& text) { rule.scale = read_scale(text); });
  add("after", [&rule](const std::string& text) { rule.after = text; });
  add("index_ends", [&rule](const std::string& text) { rule.index_ends = read_arcs(text, text); });
  add("fallback", [&rule](const std::string& text) { rule.fallback = settings::read_truth(text); });
  add_object("only_if", Quantity::only_if);
  add_object("used_percent", Quantity::used_percent);
  add_object(rule.resource == Resource::cpu ? "idle_percent" : "free_percent", Quantity::free_percent);
  if (rule.resource == Resource::cpu) return keys;

  add("unit", [&rule](const std::string& text) { rule.unit = read_unit(text); });
  add_object("unit_from", Quantity::unit);
  add_object("total", Quantity::total);
  add_object("used", Quantity::used);
  add_object("free", Quantity::free);
  if (rule.resource == Resource::memory) {
    add_object("buffers", Quantity::buffers);
    add_object("cached", Quantity::cached);
  } else {
    add_object("name", Quantity::name);
    add("label", [&rule](const std::string& text) { rule.label = printable(trim(text)); });
  }
  return keys;
}

/// Why the rule could never give a reading; null if it could.
const char* gap_in(const Rule& rule) {
  const auto has = [&](Quantity quantity) { return rule.objects.contains(quantity); };
  const bool has_percent = has(Quantity::used_percent) || has(Quantity::free_percent);
  const bool has_sizes = has(Quantity::total) ? has(Quantity::used) || has(Quantity::free)
                                              : has(Quantity::used) && has(Quantity::free);
  if (rule.resource == Resource::cpu) return has_percent ? nullptr : "used_percent or idle_percent";
  if (rule.resource == Resource::memory)
    return has_percent || has_sizes ? nullptr : "used_percent, free_percent, or two of total, used and free";
  return has_sizes || (has_percent && has(Quantity::total))
             ? nullptr
             : "two of total, used and free, or total with used_percent or free_percent";
}

Rule read_rule(const settings::Section& section, bool fallback) {
  if (section.name != "cpu" && section.name != "memory" && section.name != "storage") {
    throw InputError(section.where, in_quotes(section.name) +
                                        " is no kind of rule; write [[cpu]], [[memory]] or [[storage]]");
  }
  Rule rule{.resource = reports::parse_resource(section.name), .fallback = fallback};
  const bool has_under = std::ranges::count(section.settings, "under", &settings::Setting::key) > 0;
  apply_settings(rule_keys(rule, has_under), section.settings);
  if (const char* gap = gap_in(rule))
    throw InputError(section.where, fmt::format("this [[{}]] needs {}", section.name, gap));
  return rule;
}

}  // namespace

Profile parse_profile(std::string_view toml, const std::filesystem::path& file) {
  const settings::File read = settings::parse_settings(toml, file);
  Profile profile{printable(file.stem().string())};
  for (const settings::Setting& setting : read.settings) {
    if (const std::size_t dot = setting.key.find('.'); dot != std::string::npos) {
      throw InputError(setting.where, fmt::format("a rule starts with two brackets: [[{}]]",
                                                  printable(setting.key.substr(0, dot))));
    }
  }
  bool fallback = false;
  const std::vector<settings::Key> keys{
      {"object_ids", "", [&](const std::string& text) { profile.object_ids = read_object_ids(text); }},
      {"fallback", "", [&](const std::string& text) { fallback = settings::read_truth(text); }}};
  apply_settings(keys, read.settings);
  if (profile.object_ids.empty() && !read.sections.empty()) {
    throw InputError(read.sections.front().where,
                     R"(say above the rules which devices they are for: object_ids = ["enterprises.9"])");
  }
  if (read.sections.size() > most_rules)
    throw InputError(read.sections[most_rules].where,
                     fmt::format("a profile has at most {} rules", most_rules));
  for (const settings::Section& section : read.sections)
    profile.rules.push_back(read_rule(section, fallback));
  return profile;
}

std::vector<Profile> read_profiles(const std::filesystem::path& folder) {
  std::error_code failure;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    const std::string name = to_lower(entry.path().filename().string());
    if (name.ends_with(".toml") && !name.starts_with('.')) files.push_back(entry.path());
  }
  if (failure) throw InputError({folder}, "cannot read this folder of profiles: " + failure.message());
  std::ranges::sort(files);
  std::vector<Profile> profiles;
  profiles.reserve(files.size());
  for (const std::filesystem::path& file : files)
    profiles.push_back(parse_profile(read_text_file(file, mebibytes(1)), file));
  return profiles;
}

const std::vector<Profile>& shipped_profiles() {
  static const std::vector<Profile> profiles = [] {
    std::vector<Profile> parsed;
    for (const ShippedText& text : shipped_texts()) parsed.push_back(parse_profile(text.toml, text.file));
    return parsed;
  }();
  return profiles;
}

}  // namespace blomers::snmp
