#include "subagents/devices/poller.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace blomers::snmp {
namespace {

constexpr Seconds longest_lookup{10};
constexpr Seconds longest_walk{300};
/// Polls a second apart that a first report may wait for: enough to outlast snmpd's cache of 5 s.
constexpr int warm_up_walks = 7;
/// A lost packet may have lowered a device's request limits, so they are reset after this many walks.
constexpr int walks_between_limit_resets = 100;

const char* explain_timeout(const Device& device, bool discovered) {
  if (device.version != Version::v3) {
    return "no answer: the device is down or unreachable, or it ignores a wrong community or SNMP version";
  }
  if (!discovered) return "no answer: the device is down or unreachable, or does not speak SNMPv3";
  return "wrong credentials, probably: the device answers discovery and then stays silent, as it does "
         "for a wrong privacy password, privacy protocol or context";
}

const char* explain_fault(Fault fault) {
  switch (fault) {
    case Fault::unsent:
      return "no answer: the request could not be sent; there may be no route to the device";
    case Fault::unknown_user:
      return "wrong credentials: the device does not know the user";
    case Fault::wrong_level:
      return "wrong credentials: the user lacks this level of authentication and privacy";
    case Fault::wrong_digest:
      return "wrong credentials: the authentication password or protocol is wrong";
    case Fault::wrong_privacy:
      return "wrong credentials: the privacy password or protocol is wrong";
    case Fault::lost_engine:
      return "the device's SNMPv3 engine ID has changed, and will be discovered again";
    default:
      return "wrong credentials: the device refuses them access at this security level";
  }
}

}  // namespace

std::unique_ptr<DeviceSource> make_device_source(reports::Resource resource) {
  reports::PerResource<std::unique_ptr<DeviceSource> (*)()> makers{
      {make_cpu_device_source, make_memory_device_source, make_network_device_source,
       make_storage_device_source, make_software_device_source}};
  makers[reports::Resource::system] = make_system_device_source;
  return makers[resource] != nullptr ? makers[resource]() : nullptr;
}

Poller::Poller(Device device, const subagents::Feeds& feeds, std::span<const Profile> profiles, Instant start)
    : device_(std::move(device)), address_(parse_device_address(device_.address)), due_(start) {
  for (const reports::Resource resource : reports::device_resources) {
    if (feeds[resource] == nullptr) continue;
    subagents_.push_back({make_device_source(resource), ProfileReader(resource, profiles), feeds[resource],
                          start, std::nullopt, default_limits()});
  }
}

pollfd Poller::poll_fd() const {
  if (lookup_) return {lookup_->descriptor(), POLLIN};
  return {busy() ? client_->descriptor() : -1, POLLIN};
}

void Poller::step(bool ready, Instant now) {
  try {
    if (busy()) {
      for (const auto& [tag, response] : client_->collect(ready)) {
        subagents_[tag].walk->accept(response);
        proceed(tag, now);
      }
    }
    if (reconnect_ && !busy()) {
      client_.reset();
      reconnect_ = false;
      if (!session_worked_) ++peer_;
    }
    if (!reconnect_) start_due(now);
  } catch (const std::exception& error) {
    client_.reset();
    reconnect_ = false;
    for (Subagent& subagent : subagents_) {
      if (subagent.due <= now)
        deliver(subagent, {.status = reports::Status::failed, .error = error.what()}, now);
    }
  }
  due_ = next_step(now);
}

void Poller::resample(Instant when) {
  for (Subagent& subagent : subagents_) subagent.due = std::min(subagent.due, when);
  due_ = std::min(due_, when);
}

bool Poller::busy() const {
  return std::ranges::any_of(subagents_, [](const Subagent& subagent) { return subagent.walk.has_value(); });
}

RequestLimits Poller::default_limits() const {
  return {.bulk = device_.version != Version::v1};
}

bool Poller::connect(Instant now) {
  if (client_) return true;
  if (!lookup_) {
    lookup_.emplace(address_);
    lookup_deadline_ = now + longest_lookup;
  }
  const std::optional<Lookup::Result> found = lookup_->result();
  if (!found) {
    if (now < lookup_deadline_) return false;
    lookup_deadline_ = now + longest_lookup;  // the same lookup goes on, so that threads do not pile up
    throw Error("cannot look up the device's name: no answer from the name server");
  }
  lookup_.reset();
  if (found->peers.empty()) throw Error(found->error);
  Login login = login_of(device_);
  login.peer = found->peers[peer_ % found->peers.size()];
  client_ = open_client(std::move(login));
  session_worked_ = false;
  return true;
}

void Poller::start_due(Instant now) {
  if (lookup_ && !connect(now)) return;
  for (std::size_t tag = 0; tag < subagents_.size(); ++tag) {
    Subagent& subagent = subagents_[tag];
    if (subagent.walk || subagent.due > now) continue;
    if (!connect(now)) return;
    subagent.due = now;
    Query query = subagent.source->query();
    if (subagent.profile.applies()) query.instances.push_back(sys_object_id());
    subagent.walk.emplace(query, subagent.limits);
    proceed(tag, now);
  }
}

void Poller::proceed(std::size_t tag, Instant now) {
  Subagent& subagent = subagents_[tag];
  const Walk& walk = *subagent.walk;
  if (const std::optional<Request> request = walk.request()) {
    if (now - subagent.due < longest_walk) return client_->send(tag, *request);
    deliver(subagent,
            {.status = reports::Status::failed, .error = "the device's tables take over 5 minutes to read"},
            now);
  } else if (subagent.standard) {
    finish_profile_walk(tag, now);
  } else if (walk.fault() != Fault::none) {
    fail(subagent, walk.fault(), now);
  } else if (!walk.error().empty()) {
    deliver(subagent, {.status = reports::Status::failed, .error = walk.error()}, now);
  } else {
    finish_standard_walk(tag, now);
  }
}

void Poller::finish_standard_walk(std::size_t tag, Instant now) {
  Subagent& subagent = subagents_[tag];
  const Answers& answers = subagent.walk->answers();
  answered_ = session_worked_ = true;
  const bool reset_limits = ++subagent.walks % walks_between_limit_resets == 0;
  subagent.limits = reset_limits ? default_limits() : subagent.walk->limits();
  reports::Reading reading = subagent.source->read(answers, now);
  if (!subagent.delivered && subagent.source->warming_up() && subagent.walks <= warm_up_walks) {
    subagent.walk.reset();
    subagent.due = now + Seconds{1};
    return;
  }
  if (Oid object_id = object_id_in(answers); !object_id.empty()) identity_.object_id = std::move(object_id);
  if (answers.value(sys_descr()).exists()) identity_.description = answers.text(sys_descr());
  subagent.profile.begin(identity_.object_id, reading);
  subagent.standard = std::move(reading);
  follow_profile(tag, now);
}

/// A fault in a maker's MIB costs no reading that the standard MIBs gave.
void Poller::finish_profile_walk(std::size_t tag, Instant now) {
  Subagent& subagent = subagents_[tag];
  const Walk& walk = *subagent.walk;
  if (walk.fault() != Fault::none && subagent.profile.has_worked()) return fail(subagent, walk.fault(), now);
  if (walk.fault() != Fault::none) {
    subagent.profile.give_up();
  } else if (walk.error().empty()) {
    subagent.profile.read(walk.answers());
  } else {
    subagent.profile.read({});
  }
  follow_profile(tag, now);
}

void Poller::follow_profile(std::size_t tag, Instant now) {
  Subagent& subagent = subagents_[tag];
  if (const std::optional<Query> query = subagent.profile.query()) {
    subagent.walk.emplace(*query, subagent.limits);
    return client_->send(tag, subagent.walk->request().value());
  }
  if (subagent.profile.has_worked()) identity_.profiles.insert(subagent.profile.name());
  deliver(subagent, subagent.profile.amend(std::move(*subagent.standard)), now);
}

void Poller::fail(Subagent& subagent, Fault fault, Instant now) {
  reconnect_ = true;
  const bool silent = fault == Fault::no_answer || fault == Fault::unsent;
  reports::Reading reading{.status = silent && answered_ ? reports::Status::stale : reports::Status::failed};
  reading.error = fault == Fault::no_answer
                      ? explain_timeout(device_, client_->discovered() && !session_worked_)
                      : explain_fault(fault);
  deliver(subagent, std::move(reading), now);
}

void Poller::deliver(Subagent& subagent, reports::Reading reading, Instant now) {
  subagent.walk.reset();
  subagent.standard.reset();
  subagent.delivered = true;
  const Seconds took = now - subagent.due;
  const Seconds interval =
      std::min(subagent.feed->deliver(std::move(reading), took), subagent.source->longest_wait());
  // A device that is slower than the interval rests for a whole one, rather than be polled without a pause.
  subagent.due = took < interval ? subagent.due + interval : now + interval;
}

Instant Poller::next_step(Instant now) const {
  if (lookup_) return lookup_deadline_;
  Instant next = Instant::max();
  if (busy()) next = now + client_->time_until_due().value_or(Seconds{0});
  for (const Subagent& subagent : subagents_) {
    if (!subagent.walk && !reconnect_) next = std::min(next, subagent.due);
  }
  return next;
}

}  // namespace blomers::snmp
