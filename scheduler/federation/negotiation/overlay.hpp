// Maintains a site's neighbours in the overlay network, after the BlåtAnt algorithm: ants add links that
// shorten paths, and a site with too many links drops the most redundant one.
#pragma once

#include "scheduler/federation/negotiation/context.hpp"

namespace blomers::federation {

class Overlay {
 public:
  struct Neighbour {
    Contact contact;
    std::vector<SiteId> neighbours;
    int missed_heartbeats = 0;
  };

  static constexpr std::size_t min_neighbours = 5;
  static constexpr std::size_t max_neighbours = 7;

  explicit Overlay(Context& context);

  /// Joins the federation of `peer`, and falls back on it whenever this site is cut off.
  void join(const Contact& peer);
  /// Notes a site to try when neighbours are short, such as one known before a restart.
  void remember(const Contact& site);
  /// Introduces the neighbours to each other, so that no path is lost.
  void leave();

  void receive(const Contact& from, const Heartbeat& heartbeat);
  void receive(const Contact& from, const Disconnect& disconnect);
  void receive(const Contact& from, Ant ant);

  void tick();
  Instant next_due() const { return next_heartbeat_; }

  const std::vector<Neighbour>& neighbours() const { return neighbours_; }
  std::vector<SiteId> neighbour_ids() const;
  std::vector<Contact> neighbour_contacts() const;

 private:
  Neighbour* neighbour(const SiteId& id);
  void link(const Contact& site);
  void drop_excess_link(const Contact& newcomer);
  /// Whether some neighbour is linked to `id`.
  bool has_detour_to(const SiteId& id) const;
  void send_ant();

  Context& context_;
  std::vector<Neighbour> neighbours_;
  std::vector<Contact> peers_;        ///< those that it joined through
  std::vector<Contact> known_sites_;  ///< a random sample, through which a partitioned federation reconnects
  Instant next_heartbeat_;
};

}  // namespace blomers::federation
