// Whom a site's owner serves, how much, and when.
#pragma once

#include "planner/model/hours.hpp"
#include "scheduler/federation/negotiation/message.hpp"

namespace blomers::federation {

/// What a site has taken in from others and not finished.
struct Burden {
  int guests = 0;
  Seconds core_time{0};
};

struct HostingRules {
  std::vector<std::string> serve;  ///< as `is_named` reads them; every site if empty
  int guests = 16;
  std::optional<Seconds> core_time;  ///< of all guests together
  model::WeeklyHours hours;

  /// All that can be said before the work is planned.
  bool admit(const Contact& home, const Work& work, Burden burden) const;
  /// Work is taken only while the site is open, and if it ends before the site closes.
  bool open_throughout(model::Period period) const;
};

/// The fewest characters of an ID that stand for it.
constexpr std::size_t short_id_length = 12;
bool looks_like_id(const std::string& name);

/// Whether one of `names` is the site's name, which it chooses itself, or the start of its ID.
bool is_named(const Contact& site, const std::vector<std::string>& names);

}  // namespace blomers::federation
