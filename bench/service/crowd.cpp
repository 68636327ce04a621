#include "bench/service/crowd.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "wire/access/membership.hpp"
#include "wire/client.hpp"

namespace blomers::bench {
namespace {

constexpr std::array<const char*, 4> polled{"cpu", "memory", "network", "storage"};
/// Agents share a key in tens, which shortens the set-up and changes nothing that is measured.
constexpr int agents_per_key = 10;
/// With more, this one thread could not do their side of the handshakes before they time out.
constexpr std::size_t most_dialling = 200;

/// Loads vary, so that capacities drift, and inventories vary, as in a pool made from 200 images.
std::vector<std::string> variants_of(const std::string& resource, Json report, Random& random) {
  std::vector<std::string> variants(resource == "software" ? 200 : 16);
  for (std::string& text : variants) {
    if (resource == "cpu")
      report.update({{"count", 16},
                     {"used", random.unit() / 2},
                     {"recent", {{"mean", 0.2 + random.unit() / 10}, {"deviation", 0.05}, {"minimum", 0}}}});
    if (resource == "software" && report.contains("items"))
      report["items"][0]["version"] = std::to_string(random.next());
    report.erase("time");
    text = dump_json(report);
  }
  return variants;
}

wire::Target enrolled_target(wire::Client& scheduler, const std::string& address) {
  const std::string key = tls::new_private_key();
  const Json joined =
      scheduler.call("pool.join", {{"invitation", scheduler.call("invitations.create")["invitation"]},
                                   {"public_key", tls::public_key_of(key)},
                                   {"name", "crowd"},
                                   {"kind", "node"}});
  return wire::Membership{
      wire::Endpoint::parse(address, 0), joined["authority"], {key, joined["certificate"]}}
      .target();
}

}  // namespace

Crowd::Crowd(const test::RunningScheduler& scheduler, int count, const Json& reports)
    : members_(count), pace_(loop_, [this] { send_due(); }) {
  for (const auto& [resource, report] : reports.items())
    reports_[resource] = variants_of(resource, report, random_);
  methods_.add("subscribe", wire::Role::reader, "*", std::bind_front(&Crowd::serve_subscribe, this));
  wire::Client admin(scheduler.socket());
  wire::Target target;
  for (int i = 0; i < count; ++i) {
    if (i % agents_per_key == 0) target = enrolled_target(admin, scheduler.address());
    Member& agent = members_[i];
    agent.name = fmt::format("n{}", i);
    agent.part = std::to_string(i % agents_per_key);
    agent.target = target;
  }
  paced_at_ = system_clock().monotonic();
  pace_.repeat(Seconds{0.001});
  thread_ = std::jthread([this] { loop_.run(); });
}

Crowd::~Crowd() {
  loop_.stop();
}

void Crowd::dial(Member& agent) {
  const auto opened = [this, &agent](wire::Connection& connection) {
    by_connection_[&connection] = &agent;
    connection.notify("pool.attach", {{"part", agent.part}, {"instance", agent.name}});
  };
  const auto down = [this, &agent](const std::string&) {
    connections_lost += static_cast<int>(std::exchange(agent.subscribed, false));
  };
  agent.link.emplace(loop_, agent.target, wire::client_options(&methods_), wire::Link::Events{opened, down},
                     Seconds{10});
}

void Crowd::serve_subscribe(const wire::Call& call) {
  Member& agent = *by_connection_.at(call.connection().get());
  call.reply_text(fmt::format(
      R"({{"nodes":[{{"id":"{0}","name":"{0}","resources":["cpu","memory","network","storage","software","system","processes"]}}]}})",
      agent.name));
  agent.subscribed = true;
  ++subscriptions_;
  for (const char* resource : polled) send_report(agent, resource);
  for (const char* resource : {"system", "processes", "software"}) send_report(agent, resource);
}

void Crowd::send_report(Member& member, const std::string& resource) {
  if (!member.subscribed) return;
  const std::vector<std::string>& variants = reports_.at(resource);
  // Each is sent at the time that it is made, as from a real agent.
  std::string report = variants[random_.below(variants.size())];
  report.insert(report.size() - 1, fmt::format(R"(,"time":{})", unix_seconds(system_clock().utc())));
  member.link->connection()->notify_text(
      "report", fmt::format(R"({{"id":"{0}","node":"{0}","site":"","resource":"{1}","report":{2}}})",
                            member.name, resource, report));
  ++messages_sent;
}

/// Spreads messages evenly, and those of one agent apart, so that each costs the scheduler a read.
void Crowd::send_due() {
  for (int i = 0; i < 8 && dialled_ < std::min(members_.size(), subscriptions_ + most_dialling); ++i)
    dial(members_[dialled_++]);
  const Instant now = system_clock().monotonic();
  const double agent_seconds =
      (now - std::exchange(paced_at_, now)).count() * static_cast<double>(members_.size());
  for (heartbeats_due_ += agent_seconds / 5; heartbeats_due_ >= 1; --heartbeats_due_) {
    const std::size_t place = heartbeats_ % members_.size();
    const std::size_t beat = place + heartbeats_ / members_.size();
    ++heartbeats_;
    Member& later = members_[(place + members_.size() / 4) % members_.size()];
    if (beat % 3 == 0) send_report(later, "processes");
    if (beat % 6 == 1) send_report(later, "system");
    const Member& agent = members_[place];
    if (!agent.subscribed) continue;
    agent.link->connection()->notify_text("heartbeat", R"({"time":1800000000.5})");
    ++messages_sent;
  }
  for (reports_due_ += agent_seconds * polled.size() / seconds_between_reports; reports_due_ >= 1;
       --reports_due_, ++rounds_) {
    const std::size_t turn = rounds_ % members_.size();
    send_report(members_[(turn + members_.size() / 2) % members_.size()],
                polled.at((turn + rounds_ / members_.size()) % polled.size()));
  }
}

}  // namespace blomers::bench
