// Passes a standby's clients on to the primary, each on a connection of its own, in both directions.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "wire/link.hpp"

namespace blomers::standby {

/// It serves clients that cannot follow the primary: those of release 0.1.0, and users whom only this
/// machine's socket identifies.
class Relay {
 public:
  /// Takes a call whose answer was lost with the primary. It may have been carried out.
  using Orphaned = std::function<void(const std::string& method, const wire::Call&)>;

  Relay(wire::EventLoop& loop, Orphaned orphaned);

  void forward(const wire::Target& primary, const std::string& method, const wire::Call& call);
  /// Ends the clients' connections too, since the primary knew them by those.
  void hang_up();

 private:
  struct Route {
    std::weak_ptr<wire::Connection> client;
    std::string token;  ///< the client's, when the route was made
    wire::Methods to_client;
    std::vector<std::pair<std::string, wire::Call>> waiting;  ///< until the primary knows whom it serves
    bool is_ready = false;
    bool is_over = false;
    std::optional<wire::Link> link;
  };

  void open(Route& route, const wire::Target& primary, wire::Connection& client);
  void send(Route& route, const std::string& method, const wire::Call& call);
  void end(Route& route);

  wire::EventLoop& loop_;
  Orphaned orphaned_;
  std::map<const wire::Connection*, std::unique_ptr<Route>> routes_;
  std::vector<std::unique_ptr<Route>> ended_;  ///< a Link may not be destroyed by its own events
  wire::Timer sweep_;
};

/// Reads the params of "standby.relay", with which a route begins. Throws an InputError.
wire::Credentials relayed_credentials(const Json& params);

}  // namespace blomers::standby
