#include "scheduler/federation/negotiation/hosting_rules.hpp"

#include <algorithm>

namespace blomers::federation {

bool looks_like_id(const std::string& name) {
  return name.size() >= short_id_length && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool HostingRules::admit(const Contact& home, const Work& work, HostedLoad hosted_load) const {
  return (serve.empty() || is_named(home, serve)) && hosted_load.jobs < max_jobs &&
         (!core_time || hosted_load.core_time + work.core_time <= *core_time);
}

bool HostingRules::open_throughout(model::Period period) const {
  if (hours.always()) return true;
  if (period.end - period.begin > hours.longest()) return false;
  return std::ranges::any_of(hours.open_periods(period), [&](const model::Period& open) {
    return open.begin <= period.begin && period.end <= open.end;
  });
}

bool is_named(const Contact& site, const std::vector<std::string>& names) {
  // A site must not get in by taking another's ID as its name.
  return std::ranges::any_of(names, [&](const std::string& name) {
    return looks_like_id(name) ? site.id.starts_with(name) : site.name == name;
  });
}

}  // namespace blomers::federation
