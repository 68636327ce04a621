// A site's few neighbours. Ants add links that shorten paths, and a site with too many drops the one
// that it needs least, after the rules of BlåtAnt.
#pragma once

#include "scheduler/federation/negotiation/context.hpp"

namespace blomers::federation {

class Overlay {
 public:
  struct Neighbour {
    Contact contact;
    std::vector<SiteId> neighbours;
    int silent_beats = 0;
  };

  static constexpr std::size_t fewest_neighbours = 5;
  static constexpr std::size_t most_neighbours = 7;

  explicit Overlay(Context& here);

  /// Joins the community of `peer`, and falls back on it whenever this site is cut off.
  void join(const Contact& peer);
  /// Notes a site to try when neighbours are short, such as one known before a restart.
  void remember(const Contact& site);
  /// Introduces the neighbours to each other, so that no path is lost.
  void leave();

  void receive(const Contact& from, const Beat& beat);
  void receive(const Contact& from, const Parting& parting);
  void receive(const Contact& from, Ant ant);

  void tick();
  Instant next_due() const { return next_beat_; }

  const std::vector<Neighbour>& neighbours() const { return neighbours_; }
  std::vector<SiteId> neighbour_ids() const;

 private:
  Neighbour* neighbour(const SiteId& id);
  void link(const Contact& site);
  void shed(const Contact& newcomer);
  /// Whether some neighbour is linked to `id`.
  bool has_detour_to(const SiteId& id) const;
  void send_ant();

  Context& here_;
  std::vector<Neighbour> neighbours_;
  std::vector<Contact> peers_;          ///< those that it joined by
  std::vector<Contact> acquaintances_;  ///< a random sample, through which a split community heals
  Instant next_beat_;
};

}  // namespace blomers::federation
