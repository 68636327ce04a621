// A rule that compares a series with a limit.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/settings/file.hpp"
#include "core/units.hpp"
#include "scheduler/alerts/rules/severity.hpp"

namespace blomers::alerts {

struct Series;

enum class Origin { built_in, settings, live };

/// All that defines a threshold, but for its name.
constexpr std::array<std::string_view, 9> threshold_keys{"metric",   "above", "below", "clear", "for",
                                                         "severity", "nodes", "items", "except"};

/// By key, as they were written.
using ThresholdValues = std::map<std::string, std::string, std::less<>>;

struct Threshold {
  enum class Scope { node, items, work_disk };

  std::string name;
  Origin origin = Origin::settings;
  ThresholdValues values;
  const Series* series = nullptr;
  Scope scope = Scope::node;
  bool above = true;
  double limit = 0;
  double clear = 0;  ///< the value must come back to this
  Seconds hold{120};
  Severity severity = Severity::warning;
  // Shell patterns. With none, every node or item counts.
  std::vector<std::string> nodes;
  std::vector<std::string> items;
  std::vector<std::string> except;
  std::string condition;  ///< "storage.used above 95%"

  bool is_past(double value, double level) const { return above ? value > level : value < level; }
  bool covers_node(const std::string& node) const;
  bool covers_item(const std::string& item) const;
};

/// Whether `text` is `pattern`, or matches it as in the shell.
bool matches(const std::string& pattern, const std::string& text);

/// Reads a [[threshold]] table. Throws an InputError.
Threshold read_threshold(const settings::Section& section, Origin origin = Origin::settings);
Threshold make_threshold(const std::string& name, const ThresholdValues& values, Origin origin);

/// `values` with `changes` made, where empty text unsets a key. A new limit takes the place of the old one
/// and of its `clear`.
ThresholdValues edited(ThresholdValues values, const ThresholdValues& changes);

}  // namespace blomers::alerts
