#include "scheduler/federation/negotiation/overlay.hpp"

namespace blomers::federation {
namespace {

constexpr int max_missed_heartbeats = 3;
constexpr int ant_steps = 6;
constexpr std::size_t max_known_sites = 24;
/// A site with enough neighbours still sends an ant once in this many heartbeats, on average.
constexpr int heartbeats_between_ants = 10;

}  // namespace

Overlay::Overlay(Context& context)
    : context_(context),
      next_heartbeat_(context.now() + context.strategy.heartbeat * context.random.unit()) {}

void Overlay::join(const Contact& peer) {
  if (peer.id == context_.self.id) return;
  std::erase_if(peers_, [&](const Contact& known) { return known.id == peer.id; });
  peers_.push_back(peer);
  for (const int steps : {0, 1, ant_steps, ant_steps})
    context_.transport.send(peer, Ant{context_.self, steps, true});
}

void Overlay::remember(const Contact& site) {
  if (site.id == context_.self.id) return;
  if (const auto known = std::ranges::find(known_sites_, site.id, &Contact::id);
      known != known_sites_.end()) {
    *known = site;
  } else if (known_sites_.size() < max_known_sites) {
    known_sites_.push_back(site);
  } else {
    known_sites_[context_.random.below(max_known_sites)] = site;
  }
}

void Overlay::leave() {
  for (std::size_t i = 0; i < neighbours_.size(); ++i) {
    Disconnect disconnect;
    if (i > 0) disconnect.replacement = neighbours_[i - 1].contact;
    context_.transport.send(neighbours_[i].contact, disconnect);
  }
  neighbours_.clear();
  peers_.clear();
  known_sites_.clear();
}

void Overlay::receive(const Contact& from, const Heartbeat& heartbeat) {
  if (Neighbour* known = neighbour(from.id)) {
    *known = {from, heartbeat.neighbours};
    if (heartbeat.is_new_link) context_.transport.send(from, Heartbeat{neighbour_ids()});
    return;
  }
  if (!heartbeat.is_new_link && neighbours_.size() >= min_neighbours)
    return context_.transport.send(from, Disconnect{});
  neighbours_.push_back({from, heartbeat.neighbours});
  drop_excess_link(from);
  context_.transport.send(from, Heartbeat{neighbour_ids()});
}

void Overlay::receive(const Contact& from, const Disconnect& disconnect) {
  if (std::erase_if(neighbours_, [&](const Neighbour& known) { return known.contact.id == from.id; }) == 0)
    return;
  remember(from);
  if (disconnect.replacement && !has_detour_to(disconnect.replacement->id)) link(*disconnect.replacement);
}

void Overlay::receive(const Contact& from, Ant ant) {
  remember(ant.origin);
  std::vector<const Contact*> targets;
  for (const Neighbour& next : neighbours_) {
    if (next.contact.id != from.id && next.contact.id != ant.origin.id) targets.push_back(&next.contact);
  }
  if (ant.steps > 0 && !targets.empty()) {
    ant.steps = std::min(ant.steps, ant_steps) - 1;
    return context_.transport.send(*targets[context_.random.below(targets.size())], ant);
  }
  if (ant.needs_neighbours || !has_detour_to(ant.origin.id)) link(ant.origin);
}

void Overlay::tick() {
  if (context_.now() < next_heartbeat_) return;
  next_heartbeat_ = context_.now() + context_.strategy.heartbeat;
  // Heartbeats are counted, not timed, so that a site which was suspended does not drop all its neighbours.
  for (Neighbour& known : neighbours_) {
    if (++known.missed_heartbeats > max_missed_heartbeats) remember(known.contact);
  }
  std::erase_if(neighbours_,
                [](const Neighbour& known) { return known.missed_heartbeats > max_missed_heartbeats; });
  const Message heartbeat = Heartbeat{neighbour_ids()};
  for (const Neighbour& known : neighbours_) context_.transport.send(known.contact, heartbeat);
  for (std::size_t count = neighbours_.size(); count < min_neighbours; count += 2) send_ant();
  if (context_.random.below(heartbeats_between_ants) == 0) send_ant();
}

std::vector<SiteId> Overlay::neighbour_ids() const {
  std::vector<SiteId> ids;
  ids.reserve(neighbours_.size());
  for (const Neighbour& known : neighbours_) ids.push_back(known.contact.id);
  return ids;
}

std::vector<Contact> Overlay::neighbour_contacts() const {
  std::vector<Contact> contacts(neighbours_.size());
  std::ranges::transform(neighbours_, contacts.begin(), &Neighbour::contact);
  return contacts;
}

Overlay::Neighbour* Overlay::neighbour(const SiteId& id) {
  const auto found =
      std::ranges::find_if(neighbours_, [&](const Neighbour& known) { return known.contact.id == id; });
  return found != neighbours_.end() ? &*found : nullptr;
}

void Overlay::link(const Contact& site) {
  if (site.id == context_.self.id || neighbour(site.id) != nullptr) return;
  neighbours_.push_back({site});
  drop_excess_link(site);
  context_.transport.send(site, Heartbeat{neighbour_ids(), true});
}

void Overlay::drop_excess_link(const Contact& newcomer) {
  if (neighbours_.size() <= max_neighbours) return;
  // The new link is last, and stays. Drop a link with a detour, or else the best-connected neighbour.
  const auto redundancy = [&](const Neighbour& known) {
    return std::pair{has_detour_to(known.contact.id), known.neighbours.size()};
  };
  const auto dropped = std::ranges::max_element(neighbours_.begin(), neighbours_.end() - 1, {}, redundancy);
  Disconnect disconnect;
  if (dropped->neighbours.size() <= min_neighbours && !has_detour_to(dropped->contact.id))
    disconnect.replacement = newcomer;
  context_.transport.send(dropped->contact, disconnect);
  remember(dropped->contact);
  neighbours_.erase(dropped);
}

bool Overlay::has_detour_to(const SiteId& id) const {
  return std::ranges::any_of(
      neighbours_, [&](const Neighbour& known) { return std::ranges::count(known.neighbours, id) > 0; });
}

void Overlay::send_ant() {
  // An ant that starts from a neighbour could never cross to a part that has been cut off.
  std::vector<Contact> starts = known_sites_;
  starts.insert(starts.end(), peers_.begin(), peers_.end());
  for (const Neighbour& known : neighbours_) starts.push_back(known.contact);
  if (starts.empty()) return;
  const Contact& start = starts[context_.random.below(starts.size())];
  context_.transport.send(start, Ant{context_.self, context_.random.between(ant_steps - 1, ant_steps),
                                     neighbours_.size() < min_neighbours});
}

}  // namespace blomers::federation
