// blomers standby and promote: the state of a pair of schedulers, and failing over by hand.
#include <fmt/core.h>

#include <thread>
#include <utility>

#include "cli/commands/admin/commands.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "wire/net/scheduler_pair.hpp"
#include "wire/single_call.hpp"

namespace blomers::cli {
namespace {

/// The scheduler that was named, whatever its role; if that is out of reach, the other one.
wire::Target named_or_other(const Session& session) {
  wire::Target target = session.target();
  const std::optional<wire::KnownPair> known = wire::KnownPair::load(std::exchange(target.pair_file, {}));
  if (!known) return target;
  wire::EventLoop loop;
  std::optional<bool> answers;
  const wire::SingleCall probe(loop, target, "auth", nullptr,
                               [&](Json&, const std::optional<wire::RpcError>& error) { answers = !error; });
  wire::Timer limit(loop, [&] { answers = false; });
  limit.start(Seconds{3});
  loop.run_until([&] { return answers.has_value(); });
  if (*answers) return target;
  const wire::Endpoint named = target.endpoint;
  for (const wire::Endpoint& endpoint : known->endpoints(named, target.tls != nullptr)) {
    if (endpoint != named) target.endpoint = endpoint;
  }
  if (target.endpoint != named)
    fmt::print(stderr, "blomers: {} does not answer; asking {}\n", named.to_string(),
               target.endpoint.to_string());
  return target;
}

std::string pair_table(const Json& status) {
  const Json& peer = member(status, "peer");
  const std::string role = status.value("role", "");
  const std::string own = status.value("address", "");
  const std::string other = peer.value("address", "");
  const std::string state = peer.value("state", "");
  const std::string error = peer.value("error", "");
  Table table({"ROLE", "ADDRESS", "STATE"});
  if (role == "primary") {
    table.add({"primary", own, state == "in step" ? "serving" : "serving alone"});
    table.add({"standby", other, error.empty() ? state : state + ": " + error});
  } else if (role == "standby") {
    table.add({"primary", other, error.empty() ? "serving" : "lost: " + error});
    table.add({"standby", own, state == "unknown" ? "perhaps behind" : state});
  } else {
    table.add({"primary", own, "waiting to hear whether it has been replaced"});
    table.add({"standby", other, "lost: " + error});
  }
  return table.to_string();
}

void print_standby_status(const Json& status) {
  if (member(status, "peer").is_null()) {
    fmt::print("This scheduler has no standby. \"blomers invite --standby\" adds one.\n");
  } else {
    fmt::print("{}Failover is {}. Term {}.\n", pair_table(status),
               status.value("automatic", false) ? "automatic, through etcd" : "by \"blomers promote\"",
               status.value("term", 0));
  }
  for (const std::string& warning : string_list_member(status, "warnings"))
    fmt::print("Warning: {}.\n", printable(warning));
}

/// It listens nowhere while it reads the queue. Gives its service.info.
Json await_primary(const wire::Target& target) {
  const Instant give_up = system_clock().monotonic() + Seconds{300};
  while (true) {
    try {
      wire::Client scheduler(target);
      if (member(scheduler.call("standby.status"), "role") == "primary")
        return scheduler.call("service.info");
    } catch (const wire::RpcError& error) {
      if (error.fault() != wire::Fault::unavailable) throw;
    }
    if (system_clock().monotonic() > give_up) throw Error("it was promoted, but does not serve; see its log");
    std::this_thread::sleep_for(Seconds{0.05});
  }
}

/// A former primary that is cut off from its successor may still be in our reach, and in that of its clients.
void tell_former_primary(const Json& promotion, const std::string& authority) {
  const std::string address = promotion.at("status").at("peer").value("address", "");
  if (address.empty()) return;
  wire::EventLoop loop;
  const wire::SingleCall call(
      loop,
      {wire::Endpoint::parse(address, wire::scheduler_port), std::make_shared<const tls::Context>(authority)},
      std::string(wire::schedulers_method),
      {{"term", promotion.at("term")}, {"proof", promotion.at("proof")}},
      [&](Json&, const std::optional<wire::RpcError>&) { loop.stop(); });
  wire::Timer limit(loop, [&] { loop.stop(); });
  limit.start(Seconds{2});
  loop.run();
}

ExitStatus promote_standby(const Session& session, bool force) {
  const wire::Target target = named_or_other(session);
  Json result = wire::Client(target).call("standby.promote", {{"force", force}});
  if (const auto warning = optional_member<std::string>(result, "warning")) {
    fmt::print(stderr, "blomers: warning: {}\n", printable(*warning));
    tell_former_primary(result, required_member<std::string>(await_primary(target), "authority"));
  }
  await_primary(target);
  wire::Client scheduler(target);
  result["status"] = scheduler.call("standby.status");
  result.erase("proof");
  if (session.print_if_json(result)) return ExitStatus::done;
  const Json& status = result.at("status");
  const std::string address = printable(status.value("address", ""));
  if (result.value("promoted", false)) {
    fmt::print("{} is now the primary.\n", address);
  } else if (status.contains("peer")) {
    fmt::print("{} is the primary already. To change over, ask its standby, at {}.\n", address,
               printable(status.at("peer").value("address", "")));
  } else {
    fmt::print("{} is the primary already, and has no standby.\n", address);
  }
  return ExitStatus::done;
}

}  // namespace

void add_standby(Session& session) {
  const Command standby = session.command("standby", "Show the primary scheduler and its standby");
  standby.example("blomers standby").action([&session] {
    const Json status = wire::Client(named_or_other(session)).call("standby.status");
    if (!session.print_if_json(status)) print_standby_status(status);
    return ExitStatus::done;
  });
  session.command(standby, "remove", "Go on with one scheduler, and no alert for the lost standby")
      .example("blomers standby remove")
      .action([&session] {
        const Json result = session.scheduler().call("standby.remove");
        if (session.print_if_json(result)) return ExitStatus::done;
        fmt::print(
            "Removed the standby at {}. Stop it, and delete its state folder, which holds the pool's keys.\n",
            printable(result.value("address", "")));
        return ExitStatus::done;
      });
}

void add_promote(Session& session) {
  const auto force = std::make_shared<bool>(false);
  session.command("promote", "Make the standby that is asked the primary")
      .flag("--force", *force, "Even if it may be behind, and accepted jobs would be lost")
      .example("sudo blomers promote")
      .action([force, &session] { return promote_standby(session, *force); });
}

}  // namespace blomers::cli
