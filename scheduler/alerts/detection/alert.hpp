// What is wrong, the alerts that tell of it, and the silences that hold them back.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"

namespace blomers::alerts {

enum class Severity { warning, critical };
constexpr std::array<std::string_view, 2> severity_names{"warning", "critical"};

enum class Kind { node, job, site };
constexpr std::array<std::string_view, 3> kind_names{"node", "job", "site"};

constexpr std::string_view name_of(Severity severity) {
  return severity_names[static_cast<std::size_t>(severity)];
}
constexpr std::string_view name_of(Kind kind) {
  return kind_names[static_cast<std::size_t>(kind)];
}

struct Subject {
  Kind kind = Kind::node;
  std::string name;

  friend auto operator<=>(const Subject&, const Subject&) = default;
};

/// One rule that holds now for one node or job.
struct Symptom {
  std::string rule;
  Severity severity = Severity::warning;
  Subject subject;
  std::string site;  ///< of a node
  std::string message;
};

/// What an alert of several such is about: the site, or else "(nodes)" or "(jobs)".
std::string group_of(const Symptom& symptom);

/// What one alert stands for. A node's loss is a fault apart from what was measured of it before.
struct Member {
  Subject subject;
  bool lost = false;

  friend auto operator<=>(const Member&, const Member&) = default;
};

/// One fault. Its rule, severity and message are those of its worst symptom.
struct Alert {
  std::int64_t id = 0;
  std::string rule;
  Severity severity = Severity::warning;
  Subject subject;  ///< the site, if several nodes have that symptom
  std::string message;
  std::vector<std::string> also;  ///< the other symptoms
  Timestamp since;
  std::optional<Timestamp> ended;
  bool silenced = false;
  std::set<Member> members;
  std::optional<Severity> told;  ///< the worst that people have been told

  friend bool operator==(const Alert&, const Alert&) = default;
};

struct Silence {
  std::int64_t id = 0;
  std::string subject = "*";  ///< a shell pattern for a node, a job or a site
  std::string rule = "*";     ///< and for a rule
  Timestamp until;
  std::string by;
  std::string reason;

  bool covers(const Symptom& symptom) const;
};

/// "critical: n1 is silent", or "resolved after 5m: n1 is silent".
std::string headline(const Alert& alert);

}  // namespace blomers::alerts
