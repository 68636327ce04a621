#include "scheduler/federation/negotiation/overlay.hpp"

namespace blomers::federation {
namespace {

constexpr int silent_beats_to_death = 3;
constexpr int ant_steps = 6;
constexpr std::size_t most_acquaintances = 24;
/// A site that lacks nothing still sends an ant at one beat in so many.
constexpr int beats_between_ants = 10;

}  // namespace

Overlay::Overlay(Context& here)
    : here_(here), next_beat_(here.now() + here.strategy.beat * here.random.unit()) {}

void Overlay::join(const Contact& peer) {
  if (peer.id == here_.self.id) return;
  std::erase_if(peers_, [&](const Contact& known) { return known.id == peer.id; });
  peers_.push_back(peer);
  for (const int steps : {0, 1, ant_steps, ant_steps}) here_.post.send(peer, Ant{here_.self, steps, true});
}

void Overlay::remember(const Contact& site) {
  if (site.id == here_.self.id) return;
  if (const auto known = std::ranges::find(acquaintances_, site.id, &Contact::id);
      known != acquaintances_.end()) {
    *known = site;
  } else if (acquaintances_.size() < most_acquaintances) {
    acquaintances_.push_back(site);
  } else {
    acquaintances_[here_.random.below(most_acquaintances)] = site;
  }
}

void Overlay::leave() {
  for (std::size_t i = 0; i < neighbours_.size(); ++i) {
    Parting parting;
    if (i > 0) parting.instead = neighbours_[i - 1].contact;
    here_.post.send(neighbours_[i].contact, parting);
  }
  neighbours_.clear();
  peers_.clear();
  acquaintances_.clear();
}

void Overlay::receive(const Contact& from, const Beat& beat) {
  if (Neighbour* known = neighbour(from.id)) {
    *known = {from, beat.neighbours};
    if (beat.insist) here_.post.send(from, Beat{neighbour_ids()});
    return;
  }
  if (!beat.insist && neighbours_.size() >= fewest_neighbours) return here_.post.send(from, Parting{});
  neighbours_.push_back({from, beat.neighbours});
  shed(from);
  here_.post.send(from, Beat{neighbour_ids()});
}

void Overlay::receive(const Contact& from, const Parting& parting) {
  if (std::erase_if(neighbours_, [&](const Neighbour& known) { return known.contact.id == from.id; }) == 0)
    return;
  remember(from);
  if (parting.instead && !has_detour_to(parting.instead->id)) link(*parting.instead);
}

void Overlay::receive(const Contact& from, Ant ant) {
  remember(ant.origin);
  std::vector<const Contact*> ways;
  for (const Neighbour& next : neighbours_) {
    if (next.contact.id != from.id && next.contact.id != ant.origin.id) ways.push_back(&next.contact);
  }
  if (ant.steps > 0 && !ways.empty()) {
    ant.steps = std::min(ant.steps, ant_steps) - 1;
    return here_.post.send(*ways[here_.random.below(ways.size())], ant);
  }
  if (ant.hungry || !has_detour_to(ant.origin.id)) link(ant.origin);
}

void Overlay::tick() {
  if (here_.now() < next_beat_) return;
  next_beat_ = here_.now() + here_.strategy.beat;
  // Beats are counted, not timed, so that a site which was suspended does not bury all its neighbours.
  for (Neighbour& known : neighbours_) {
    if (++known.silent_beats > silent_beats_to_death) remember(known.contact);
  }
  std::erase_if(neighbours_,
                [](const Neighbour& known) { return known.silent_beats > silent_beats_to_death; });
  const Message beat = Beat{neighbour_ids()};
  for (const Neighbour& known : neighbours_) here_.post.send(known.contact, beat);
  for (std::size_t count = neighbours_.size(); count < fewest_neighbours; count += 2) send_ant();
  if (here_.random.below(beats_between_ants) == 0) send_ant();
}

std::vector<SiteId> Overlay::neighbour_ids() const {
  std::vector<SiteId> ids;
  ids.reserve(neighbours_.size());
  for (const Neighbour& known : neighbours_) ids.push_back(known.contact.id);
  return ids;
}

Overlay::Neighbour* Overlay::neighbour(const SiteId& id) {
  const auto found =
      std::ranges::find_if(neighbours_, [&](const Neighbour& known) { return known.contact.id == id; });
  return found != neighbours_.end() ? &*found : nullptr;
}

void Overlay::link(const Contact& site) {
  if (site.id == here_.self.id || neighbour(site.id) != nullptr) return;
  neighbours_.push_back({site});
  shed(site);
  here_.post.send(site, Beat{neighbour_ids(), true});
}

void Overlay::shed(const Contact& newcomer) {
  if (neighbours_.size() <= most_neighbours) return;
  // The newcomer is last, and stays. A link with a detour goes first, then that to the best linked.
  const auto needlessness = [&](const Neighbour& known) {
    return std::pair{has_detour_to(known.contact.id), known.neighbours.size()};
  };
  const auto dropped = std::ranges::max_element(neighbours_.begin(), neighbours_.end() - 1, {}, needlessness);
  Parting parting;
  if (dropped->neighbours.size() <= fewest_neighbours && !has_detour_to(dropped->contact.id))
    parting.instead = newcomer;
  here_.post.send(dropped->contact, parting);
  remember(dropped->contact);
  neighbours_.erase(dropped);
}

bool Overlay::has_detour_to(const SiteId& id) const {
  return std::ranges::any_of(
      neighbours_, [&](const Neighbour& known) { return std::ranges::count(known.neighbours, id) > 0; });
}

void Overlay::send_ant() {
  // An ant that starts from a neighbour could never cross to a part that has been cut off.
  const std::size_t starts = acquaintances_.size() + peers_.size() + neighbours_.size();
  if (starts == 0) return;
  std::size_t pick = here_.random.below(starts);
  const Contact* start = nullptr;
  if (pick < acquaintances_.size()) {
    start = &acquaintances_[pick];
  } else {
    pick -= acquaintances_.size();
    start = pick < peers_.size() ? &peers_[pick] : &neighbours_[pick - peers_.size()].contact;
  }
  here_.post.send(*start, Ant{here_.self, here_.random.between(ant_steps - 1, ant_steps),
                              neighbours_.size() < fewest_neighbours});
}

}  // namespace blomers::federation
