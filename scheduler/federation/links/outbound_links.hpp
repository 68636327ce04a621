// The connections on which this site speaks to others. Each is made when it is first needed, and closed
// once it is idle. What others say comes in on theirs, at the InboundLinks.
#pragma once

#include <map>

#include "scheduler/federation/links/certificate_chains.hpp"
#include "wire/single_call.hpp"

namespace blomers::service {

class OutboundLinks final : public federation::Post {
 public:
  OutboundLinks(wire::EventLoop& loop, const Clock& clock, const CertificateChains& chains,
                federation::Contact self, bool trust_sockets);

  /// Lost if the site cannot be reached.
  void send(const federation::Contact& to, const federation::Message& message) override;
  /// `on_answer` is called once, and never from within this call.
  void ask(const federation::Contact& to, std::string method, const Json& params, Seconds timeout,
           wire::OnAnswer on_answer);
  void hang_up_on_all();
  /// Gives up the connection to a site that has gone silent, on which a write could wait for minutes.
  void hang_up(const federation::SiteId& id);

 private:
  /// Given null if there is no connection to be had.
  using Delivery = std::function<void(wire::Connection*)>;

  struct Route {
    federation::Contact site;
    std::vector<std::unique_ptr<wire::SingleCall>>
        errands;  ///< the steps so far; the last holds the connection
    bool ready = false;
    std::vector<Delivery> waiting;
    Instant used;
  };

  void deliver(const federation::Contact& to, Delivery delivery);
  void greet(Route& route, wire::Target target);
  void enter(Route& route, const std::string& cause_so_far);
  void begin(Route& route, wire::Target target, std::string method, const Json& params,
             std::function<void(Route&, const Json&)> on_success);
  void fail(const federation::SiteId& id, const std::string& cause);
  void close_idle();

  wire::EventLoop& loop_;
  const Clock& clock_;
  const CertificateChains& chains_;
  federation::Contact self_;
  bool trust_sockets_;
  std::map<federation::SiteId, std::shared_ptr<Route>> routes_;
  std::map<federation::SiteId, std::string> causes_;  ///< as last logged
  wire::Timer sweep_;
};

}  // namespace blomers::service
