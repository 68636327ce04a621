#include "dispatch/dispatcher/dispatcher.hpp"

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/process/system.hpp"
#include "dispatch/dispatcher/end_log.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/order_list.hpp"
#include "protocol/orders/superseded.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds progress_period{1};
/// An empty report keeps the connection open, and finds out if it is dead.
constexpr Seconds heartbeat{30};
constexpr Seconds renewal_period{2};

EngineSettings settings_for(const Dispatcher::Scope& scope, EngineSettings settings) {
  settings.accept_new_files = scope.pass.empty();  // another site's nodes may send only what is named
  return settings;
}

}  // namespace

Dispatcher::Dispatcher(wire::EventLoop& loop, wire::Target scheduler, const EngineSettings& settings,
                       Scope scope, Events events)
    : scope_(std::move(scope)),
      events_(std::move(events)),
      name_(random_token()),
      sources_(loop, [this] { return attached_ ? link_.connection() : nullptr; }),
      engines_(loop, settings_for(scope_, settings), std::bind_front(&Dispatcher::claim, this),
               std::bind_front(&SourceReader::read, &sources_)),
      report_(loop, [this] { report(); }),
      send_claims_(loop, [this] { send_claims(); }),
      renew_(loop, [this] { link_.connection()->notify("dispatch.renew", nullptr); }),
      link_(loop, std::move(scheduler), wire::client_options(&methods_),
            {.opened = [this](wire::Connection& connection) { introduce(connection); },
             .down =
                 [this](const std::string& cause) {
                   attached_ = false;
                   renew_.cancel();
                   if (failover_due_ && system_clock().monotonic() < *failover_due_) return;
                   if (events_.attached) events_.attached(cause);
                 }},
            Seconds{1}) {
  methods_.add("dispatch.orders", wire::Role::reader, "*", [this](const wire::Call& call) {
    for (Order& order : orders::order_list_from_json(member(call.params(), "orders")))
      accept(std::move(order));
    for (const std::string& folder : string_list_member(call.params(), "ended")) {
      if (folders_.erase(folder) > 0) engines_.release(folder);
    }
    call.reply(nullptr);
  });
}

void Dispatcher::release_all() {
  for (const std::string& folder : std::exchange(folders_, {})) engines_.release(folder);
}

void Dispatcher::introduce(wire::Connection& connection) {
  if (!scope_.pass.empty()) {
    connection.call("sites.visit", {{"pass", scope_.pass}},
                    [this](Json& /*result*/, const std::optional<wire::RpcError>& error) {
                      if (error) close_on(*error);
                    });
    return attach(true);
  }
  // A restored scheduler must learn what has run since its backup before it can order that again.
  connection.call("dispatch.restored", nullptr,
                  [this](Json& result, const std::optional<wire::RpcError>& /*error*/) {
                    for (const std::string& folder : string_list_member(result, "folders")) {
                      if (link_.connection() != nullptr)
                        send_logged_ends(spool(), folder, *link_.connection());
                    }
                    attach(true);
                  });
}

void Dispatcher::attach(bool with_lease) {
  if (link_.connection() == nullptr) return;
  Json params{{"name", name_}, {"host", host_name()}, {"spool", spool().root()}};
  try {
    params["claimant"] = engines_.claimant();
  } catch (const Error& failure) {
    return link_.connection()->close(failure.what());
  }
  if (!scope_.key.empty()) params["key"] = scope_.key;
  if (!scope_.jobs.empty()) params["jobs"] = scope_.jobs;
  if (with_lease) params["leases"] = true;
  const auto answered = [this, with_lease](Json& /*result*/, const std::optional<wire::RpcError>& error) {
    // The scheduler of release 0.1.0 refuses the param that it does not know.
    if (error && with_lease && error->fault() == wire::Fault::invalid_params) return attach(false);
    if (error && error->fault() == wire::Fault::unavailable && link_.lacks_primary() && !failover_due_)
      failover_due_ = system_clock().monotonic() + link_.failover_time();
    if (error) return close_on(*error);
    attached_ = true;
    failover_due_.reset();
    if (with_lease) renew_.repeat(renewal_period);
    if (events_.attached) events_.attached("");
    send_claims();
    sources_.send_all();
    report();
  };
  link_.connection()->call("dispatch.attach", params, answered);
}

void Dispatcher::close_on(const wire::RpcError& error) {
  if (link_.connection() != nullptr) link_.connection()->close(error.what());
}

void Dispatcher::accept(Order order) {
  if (!active_.insert(order.stem()).second) {
    if (const auto known = speculative_.find(order.stem()); known != speculative_.end())
      known->second.superseded |= order.superseded;
    if (order.stop) engines_.stop(order);
    return;
  }
  if (order.execution.speculative || order.superseded) speculative_.emplace(order.stem(), order);
  folders_.insert(order.folder);
  try {
    if (events_.validate) events_.validate(order);
  } catch (const Error& refusal) {
    return on_status(order, {.outcome = Outcome::error, .message = refusal.what()});
  }
  engines_.start(order, [this, order](const Status& status) { on_status(order, status); });
}

/// Many attempts wait for the same reason, which is told once a minute.
void Dispatcher::warn_of_wait(const Order& order, const Status& status) {
  const Instant now = system_clock().monotonic();
  if (std::exchange(last_warning_, status.message) == status.message && now < next_warning_) return;
  next_warning_ = now + Seconds{60};
  log::warning("{} on {}: {}", order.task, order.nodes.front(), status.message);
}

void Dispatcher::on_status(const Order& order, const Status& status) {
  if (!status.ended() && !status.started && !status.message.empty()) warn_of_wait(order, status);
  if (unreported_.empty() && !status.ended()) report_.start(progress_period);
  Status& latest = unreported_[order.stem()] = status;
  if (!status.ended()) return;
  report_.start(Seconds{0});
  const auto speculative = speculative_.extract(order.stem());
  if (speculative && speculative.mapped().superseded) {
    latest = orders::as_superseded(status);
    return;
  }
  log_end(spool(), order, status);
  if (events_.ended) events_.ended(order, status);
  if (speculative && status.succeeded()) supersede_twin_of(order);
}

/// It does not wait for the scheduler's order, before which the other attempt might deliver its results too.
void Dispatcher::supersede_twin_of(const Order& winner) {
  const auto twin = std::ranges::find_if(speculative_, [&](const auto& entry) {
    return entry.second.task == winner.task && entry.second.folder == winner.folder;
  });
  if (twin == speculative_.end()) return;
  twin->second.superseded = twin->second.stop = true;
  engines_.stop(Order(twin->second));  // through a copy, since it may end at once
}

void Dispatcher::report() {
  if (reporting_ || link_.connection() == nullptr) return;
  Json reports = Json::array();
  for (const auto& [stem, status] : unreported_)
    reports.emplace_back(orders::status_to_json(status))["attempt"] = stem;
  reporting_ = true;
  const auto answered = [this, sent = std::exchange(unreported_, {})](
                            Json& /*result*/, const std::optional<wire::RpcError>& error) {
    reporting_ = false;
    for (const auto& [stem, status] : sent) {
      if (status.ended() && error) unreported_[stem] = status;
      if (status.ended() && !error) active_.erase(stem);
    }
    if (error) close_on(*error);
    const bool urgent =
        std::ranges::any_of(unreported_, [](const auto& entry) { return entry.second.ended(); });
    report_.start(urgent ? Seconds{0} : unreported_.empty() ? heartbeat : progress_period);
  };
  link_.connection()->call("dispatch.report", {{"reports", std::move(reports)}}, answered);
}

void Dispatcher::claim(const Order& order, std::function<void(bool)> answer) {
  claims_[order.stem()] = std::move(answer);
  send_claims_.start(Seconds{0});
}

void Dispatcher::send_claims() {
  if (claiming_ || !attached_ || claims_.empty()) return;
  std::vector<std::string> stems;
  stems.reserve(claims_.size());
  for (const auto& [stem, answer] : claims_) stems.push_back(stem);
  claiming_ = true;
  const auto answered = [this, stems](Json& result, const std::optional<wire::RpcError>& error) {
    claiming_ = false;
    // A scheduler that was put back to a release without leases grants nothing, and orders the tasks anew.
    const bool has_leases = !error || error->fault() != wire::Fault::unknown_method;
    if (error && has_leases) return close_on(*error);
    const std::vector<std::string> list = string_list_member(result, "granted");
    const std::set<std::string> granted(list.begin(), list.end());
    for (const std::string& stem : stems) claims_.extract(stem).mapped()(granted.contains(stem));
    send_claims();
  };
  link_.connection()->call("dispatch.claim", {{"attempts", stems}}, answered);
}

}  // namespace blomers::dispatch
