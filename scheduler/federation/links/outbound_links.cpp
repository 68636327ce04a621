#include "scheduler/federation/links/outbound_links.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_routes = 256;
constexpr std::size_t most_waiting = 256;
constexpr Seconds longest_idle{90};

}  // namespace

OutboundLinks::OutboundLinks(wire::EventLoop& loop, const Clock& clock, const CertificateChains& chains,
                             federation::Contact self, bool trust_sockets)
    : loop_(loop),
      clock_(clock),
      chains_(chains),
      self_(std::move(self)),
      trust_sockets_(trust_sockets),
      sweep_(loop, [this] { close_idle(); }) {}

void OutboundLinks::send(const federation::Contact& to, const federation::Message& message) {
  deliver(to, [text = dump_json(to_json(message))](wire::Connection* connection) {
    if (connection != nullptr) connection->notify_text("sites.message", text);
  });
}

void OutboundLinks::ask(const federation::Contact& to, std::string method, const Json& params,
                        Seconds timeout, wire::OnAnswer on_answer) {
  deliver(to, [this, name = to.name, method = std::move(method), params, timeout,
               on_answer = std::move(on_answer)](wire::Connection* connection) {
    if (connection != nullptr) return connection->call(method, params, on_answer, timeout);
    loop_.post([name, on_answer] {
      Json nothing;
      on_answer(nothing, wire::RpcError(wire::Fault::unavailable, in_quotes(name) + " cannot be reached"));
    });
  });
}

void OutboundLinks::hang_up_on_all() {
  while (!routes_.empty()) hang_up(federation::SiteId(routes_.begin()->first));
}

void OutboundLinks::hang_up(const federation::SiteId& id) {
  const auto entry = routes_.extract(id);
  if (!entry) return;
  const std::shared_ptr<Route>& route = entry.mapped();
  for (const Delivery& delivery : std::exchange(route->waiting, {})) delivery(nullptr);
  // Later, since one of its errands may be calling.
  loop_.post([route] {
    for (const std::unique_ptr<wire::SingleCall>& errand : route->errands) {
      if (errand->connection() != nullptr) errand->connection()->close("it is needed no more");
    }
  });
}

void OutboundLinks::deliver(const federation::Contact& to, Delivery delivery) {
  if (chains_.is_refused(to.id)) return delivery(nullptr);
  if (!routes_.contains(to.id)) {
    if (routes_.size() >= most_routes) {
      const auto idlest =
          std::ranges::min_element(routes_, {}, [](const auto& entry) { return entry.second->used; });
      hang_up(federation::SiteId(idlest->first));
    }
    const auto route = routes_[to.id] =
        std::make_shared<Route>(Route{.site = to, .used = clock_.monotonic()});
    route->waiting.push_back(std::move(delivery));
    if (!sweep_.pending()) sweep_.start(longest_idle);
    const bool nearby = trust_sockets_ && to.socket != self_.socket && wire::is_own_users_socket(to.socket);
    return nearby ? greet(*route, {wire::Endpoint::unix_socket(to.socket)})
                  : enter(*route, "it has no address");
  }
  Route& route = *routes_.at(to.id);
  route.used = clock_.monotonic();
  if (route.ready) return delivery(route.errands.back()->connection());
  if (route.waiting.size() >= most_waiting) return delivery(nullptr);
  route.waiting.push_back(std::move(delivery));
}

void OutboundLinks::greet(Route& route, wire::Target target) {
  const Json greeting{
      {"version", federation::protocol_version}, {"site", to_json(self_)}, {"to", route.site.id}};
  begin(route, std::move(target), "sites.hello", greeting, [this](Route& greeted, const Json&) {
    wire::Connection* connection = greeted.errands.back()->connection();
    greeted.ready = true;
    causes_.erase(greeted.site.id);
    connection->on_close([this, id = greeted.site.id](const std::string&) {
      const auto found = routes_.find(id);
      if (found != routes_.end() && found->second->ready &&
          found->second->errands.back()->connection() == nullptr)
        hang_up(id);
    });
    for (const Delivery& delivery : std::exchange(greeted.waiting, {})) delivery(connection);
  });
}

void OutboundLinks::enter(Route& route, const std::string& cause_so_far) {
  wire::Endpoint endpoint;
  try {
    if (!route.site.address.empty())
      endpoint = wire::Endpoint::parse(route.site.address, wire::scheduler_port);
  } catch (const InputError& error) {
    return fail(route.site.id, error.what());
  }
  if (endpoint.host.empty()) return fail(route.site.id, cause_so_far);
  begin(route, {endpoint, tls::Context::pinned_to(route.site.id)}, "sites.enter",
        {{"passports", chains_.shown()}}, [this, endpoint](Route& entered, const Json& admission) {
          entered.errands.back()->connection()->close("it has served");
          greet(entered, {endpoint, chains_.context_for(entered.site.id, admission)});
        });
}

void OutboundLinks::begin(Route& route, wire::Target target, std::string method, const Json& params,
                          std::function<void(Route&, const Json&)> on_success) {
  const auto on_answer = [this, weak = std::weak_ptr(routes_.at(route.site.id)),
                          by_socket = target.endpoint.is_unix(), on_success = std::move(on_success)](
                             Json& result, const std::optional<wire::RpcError>& error) {
    const std::shared_ptr<Route> alive = weak.lock();
    const auto current = alive ? routes_.find(alive->site.id) : routes_.end();
    if (current == routes_.end() || current->second != alive) return;
    // The same path may be another site's socket on this machine.
    if (error) return by_socket ? enter(*alive, error->what()) : fail(alive->site.id, error->what());
    try {
      on_success(*alive, result);
    } catch (const Error& fault) {
      fail(alive->site.id, fault.what());
    }
  };
  route.errands.push_back(
      std::make_unique<wire::SingleCall>(loop_, std::move(target), std::move(method), params, on_answer));
}

void OutboundLinks::fail(const federation::SiteId& id, const std::string& cause) {
  if (causes_.size() > most_routes) causes_.clear();
  if (std::exchange(causes_[id], cause) != cause)
    log::warning("cannot reach the site {}: {}", in_quotes(routes_.at(id)->site.name), cause);
  hang_up(id);
}

void OutboundLinks::close_idle() {
  std::vector<federation::SiteId> idle;
  for (const auto& [id, route] : routes_) {
    if (clock_.monotonic() - route->used > longest_idle) idle.push_back(id);
  }
  for (const federation::SiteId& id : idle) hang_up(id);
  if (!routes_.empty()) sweep_.start(longest_idle);
}

}  // namespace blomers::service
