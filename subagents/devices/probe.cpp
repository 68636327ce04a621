#include "subagents/devices/probe.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"

namespace blomers::snmp {

Seconds Probe::FirstReading::deliver(reports::Reading delivered, Seconds /*duration*/) {
  if (!reading) reading = std::move(delivered);
  return 2 * longest_probe;
}

Probe::Probe(ProbeRequest request, std::span<const Profile> profiles, Instant now)
    : request_(std::move(request)), deadline_(now + longest_probe) {
  subagents::Feeds feeds;
  for (const reports::Resource resource : request_.resources) feeds[resource] = &feeds_[resource];
  poller_.emplace(std::exchange(request_.device, {}), feeds, profiles, now);
}

Probe::~Probe() {
  if (poller_) log::failures_of([this] { request_.done({.interrupted = true}); });
}

void Probe::step(bool ready, Instant now) {
  if (!poller_) return;
  poller_->step(ready, now);
  const auto is_read = [this](reports::Resource resource) { return feeds_[resource].reading.has_value(); };
  if (now < deadline_ && !std::ranges::all_of(request_.resources, is_read)) return;

  ProbeResult result{.identity = poller_->identity()};
  poller_.reset();
  const reports::Reading late{.status = reports::Status::failed,
                              .error = "no answer in full after " + format_duration(longest_probe)};
  for (const reports::Resource resource : request_.resources)
    result.readings[resource] = std::move(feeds_[resource].reading).value_or(late);
  std::exchange(request_.done, {})(std::move(result));
}

}  // namespace blomers::snmp
