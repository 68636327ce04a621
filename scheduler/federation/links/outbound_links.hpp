// Connections to other sites, opened on demand and closed when idle. Their own requests arrive on
// separate connections, at InboundLinks.
#pragma once

#include <map>

#include "scheduler/federation/links/certificate_chains.hpp"
#include "wire/single_call.hpp"

namespace blomers::federation {

class OutboundLinks final : public Transport {
 public:
  OutboundLinks(wire::EventLoop& loop, const Clock& clock, const CertificateChains& chains, Contact self,
                bool trust_sockets);

  /// Lost if the site cannot be reached.
  void send(const Contact& to, const Message& message) override;
  /// `on_answer` is called once, and never from within this call.
  void ask(const Contact& to, std::string method, const Json& params, Seconds timeout,
           wire::OnAnswer on_answer);
  void disconnect_all();
  /// Closes the connection to a site that no longer answers, on which a write could wait for minutes.
  void disconnect_from(const SiteId& id);

 private:
  /// Called with null if the site cannot be reached.
  using Delivery = std::function<void(wire::Connection*)>;

  struct Route {
    Contact site;
    std::vector<std::unique_ptr<wire::SingleCall>> calls;  ///< the last one holds the connection
    bool ready = false;
    std::vector<Delivery> waiting;
    Instant used;
  };

  void deliver(const Contact& to, Delivery delivery);
  void send_hello(Route& route, wire::Target target);
  void authenticate(Route& route, const std::string& cause_so_far);
  void begin(Route& route, wire::Target target, std::string method, const Json& params,
             std::function<void(Route&, const Json&)> on_success);
  void fail(const SiteId& id, const std::string& cause);
  void close_idle();

  wire::EventLoop& loop_;
  const Clock& clock_;
  const CertificateChains& chains_;
  Contact self_;
  bool trust_sockets_;
  std::map<SiteId, std::shared_ptr<Route>> routes_;
  std::map<SiteId, std::string> causes_;  ///< as last logged
  wire::Timer sweep_;
};

}  // namespace blomers::federation
