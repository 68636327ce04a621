#include "dispatch/dispatcher/dispatcher.hpp"

#include "core/json.hpp"
#include "core/system.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds progress_period{1};
/// An empty report keeps the connection open, and finds out if it is dead.
constexpr Seconds heartbeat{30};

}  // namespace

Dispatcher::Dispatcher(wire::EventLoop& loop, wire::Target scheduler, const EngineSettings& settings,
                       Scope scope, Events events)
    : scope_(std::move(scope)),
      events_(std::move(events)),
      name_(random_token()),
      engines_(loop, settings),
      report_(loop, [this] { report(); }),
      link_(loop, std::move(scheduler), wire::client_options(&methods_),
            {.opened = [this](wire::Connection& connection) { attach(connection); },
             .down =
                 [this](const std::string& cause) {
                   if (events_.attached) events_.attached(cause);
                 }},
            Seconds{1}) {
  methods_.add("dispatch.orders", wire::Role::reader, "*", [this](const wire::Call& call) {
    for (const Json& order : member(call.params(), "orders")) accept(orders::order_from_json(order));
    for (const std::string& folder : string_list_member(call.params(), "ended")) {
      if (folders_.erase(folder) > 0) engines_.release(folder);
    }
    call.reply(nullptr);
  });
}

void Dispatcher::release_all() {
  for (const std::string& folder : std::exchange(folders_, {})) engines_.release(folder);
}

void Dispatcher::attach(wire::Connection& connection) {
  if (!scope_.pass.empty()) {
    connection.call("sites.visit", {{"pass", scope_.pass}},
                    [this](Json& /*result*/, const std::optional<wire::RpcError>& error) {
                      if (error && link_.connection() != nullptr) link_.connection()->close(error->what());
                    });
  }
  Json params{
      {"name", name_}, {"claimant", engines_.claimant()}, {"host", host_name()}, {"spool", spool().root()}};
  if (!scope_.key.empty()) params["key"] = scope_.key;
  if (!scope_.jobs.empty()) params["jobs"] = scope_.jobs;
  connection.call("dispatch.attach", params,
                  [this](Json& /*result*/, const std::optional<wire::RpcError>& error) {
                    if (error && link_.connection() != nullptr)
                      return link_.connection()->close(error->what());
                    if (error) return;
                    if (events_.attached) events_.attached("");
                    report();
                  });
}

void Dispatcher::accept(Order order) {
  if (!active_.insert(order.stem()).second) {
    if (order.stop) engines_.stop(order);
    return;
  }
  folders_.insert(order.folder);
  try {
    if (events_.validate) events_.validate(order);
  } catch (const Error& refusal) {
    return on_status(order, {.outcome = Outcome::error, .message = refusal.what()});
  }
  engines_.start(order, [this, order](const Status& status) { on_status(order, status); });
}

void Dispatcher::on_status(const Order& order, const Status& status) {
  if (unreported_.empty() && !status.ended()) report_.start(progress_period);
  unreported_[order.stem()] = status;
  if (!status.ended()) return;
  report_.start(Seconds{0});
  if (events_.ended) events_.ended(order, status);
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
    if (error && link_.connection() != nullptr) link_.connection()->close(error->what());
    const bool urgent =
        std::ranges::any_of(unreported_, [](const auto& entry) { return entry.second.ended(); });
    report_.start(urgent ? Seconds{0} : unreported_.empty() ? heartbeat : progress_period);
  };
  link_.connection()->call("dispatch.report", {{"reports", std::move(reports)}}, answered);
}

}  // namespace blomers::dispatch
