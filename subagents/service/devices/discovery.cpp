#include "subagents/service/devices/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/json.hpp"
#include "subagents/devices/lookup.hpp"
#include "subagents/service/devices/requests.hpp"
#include "subagents/service/devices/results.hpp"
#include "subagents/service/settings/device_settings.hpp"

namespace blomers::agent {
namespace {

constexpr int default_port = 161;
/// In addresses a second.
constexpr double default_rate = 20, lowest_rate = 0.1, highest_rate = 100;
/// One call starts probes for this long, so that the caller sees progress and can stop.
constexpr Seconds span_of_a_call{15};
/// Each probe holds a socket while it waits, so this and the rate limit the sockets to 600.
constexpr Seconds longest_wait_for_answer{6};

}  // namespace

Discovery::Discovery(wire::EventLoop& loop, wire::Call call, StartProbe start_probe, Known known)
    : call_(std::move(call)),
      start_probe_(std::move(start_probe)),
      known_(std::move(known)),
      range_(required_member<std::string>(call_.params(), "range")),
      port_(optional_member<std::uint16_t>(call_.params(), "port").value_or(default_port)),
      timer_(loop, [this] { probe_next(); }) {
  const Json& params = call_.params();
  if (port_ == 0) refuse_member("port", "from 1 to 65535");
  const double rate = optional_member<double>(params, "rate").value_or(default_rate);
  if (rate < lowest_rate || rate > highest_rate)
    refuse_member("rate", fmt::format("from {} to {} addresses a second", lowest_rate, highest_rate));
  spacing_ = Seconds{1 / rate};
  next_ = optional_member<std::size_t>(params, "offset").value_or(0);
  if (next_ >= range_.size()) refuse_member("offset", fmt::format("less than {}", range_.size()));
  end_ = std::min(range_.size(), next_ + static_cast<std::size_t>(std::ceil(span_of_a_call / spacing_)));

  settings::Section table = device_table_in(params);
  set_default(table, "address", address_at(next_));
  set_default(table, "timeout", "1s");
  set_default(table, "retries", "1");
  login_ = read_device(table);
  if (login_.timeout * (login_.retries + 1) > longest_wait_for_answer) {
    throw InputError("a discovery waits at most " + format_duration(longest_wait_for_answer) +
                     " for an address; lower the timeout or the retries");
  }
  timer_.start(spacing_);
}

std::string Discovery::address_at(std::size_t position) const {
  const wire::Endpoint endpoint{range_.at(position), port_};
  return port_ == default_port ? endpoint.host : endpoint.to_string();
}

/// The timer starts anew each time, so a delay is never made up for by a burst.
void Discovery::probe_next() {
  if (!call_.connection() || interrupted_) {
    end_ = next_;
    if (has_ended()) reply();
    return;
  }
  snmp::Device device = login_;
  device.address = address_at(next_);
  ++awaited_;
  start_probe_(
      {std::move(device), {reports::Resource::system}, std::bind_front(&Discovery::take, this, next_)});
  ++next_;
  if (next_ < end_) timer_.start(spacing_);
}

void Discovery::take(std::size_t position, snmp::ProbeResult result) {
  --awaited_;
  interrupted_ |= result.interrupted;
  if (!failure_of(result).starts_with("no answer")) answered_.emplace(position, std::move(result));
  if (has_ended()) reply();
}

void Discovery::reply() {
  if (interrupted_) return call_.fail(wire::Fault::unavailable, interruption);
  Json reply{{"via", known_.own_name},
             {"total", range_.size()},
             {"devices", Json::array()},
             {"refused", Json::array()}};
  if (end_ < range_.size()) reply["next"] = end_;
  for (const auto& [position, result] : answered_) {
    const std::string address = address_at(position);
    Json found = probe_json(address, result);
    const auto polled = std::ranges::find_if(known_.devices, [&](const snmp::Device& device) {
      return snmp::parse_device_address(device.address) == snmp::parse_device_address(address);
    });
    if (polled != known_.devices.end()) {
      found["name"] = found["known"] = polled->name;
    } else if (!found.contains("error")) {
      found["name"] = *known_.names.insert(name_for(address, result, known_.names)).first;
    }
    reply[found.contains("error") ? "refused" : "devices"].push_back(std::move(found));
  }
  call_.reply(reply);
}

}  // namespace blomers::agent
