#include "scheduler/federation/peer_store.hpp"

#include "core/json.hpp"

namespace blomers::federation {

std::vector<Peer> PeerStore::peers() {
  std::vector<Peer> peers;
  for (db::Statement row = database_.query("SELECT address, contact, passport FROM peers"); row.next();) {
    peers.push_back({row.text(0), contact_from_json(parse_json(row.text(1))),
                     string_list_member(parse_json(row.text(2)), "passport")});
  }
  return peers;
}

void PeerStore::save_peer(const Peer& peer) {
  database_.run("INSERT OR REPLACE INTO peers VALUES (?, ?, ?)", peer.address,
                dump_json(to_json(peer.contact)), dump_json({{"passport", peer.chain}}));
}

std::vector<Contact> PeerStore::neighbours() {
  std::vector<Contact> contacts;
  for (db::Statement row = database_.query("SELECT contact FROM neighbours"); row.next();)
    contacts.push_back(contact_from_json(parse_json(row.text(0))));
  return contacts;
}

void PeerStore::save_neighbours(const std::vector<Contact>& contacts) {
  database_.transaction([&] {
    database_.run("DELETE FROM neighbours");
    for (const Contact& contact : contacts)
      database_.run("INSERT INTO neighbours VALUES (?)", dump_json(to_json(contact)));
  });
}

void PeerStore::clear() {
  database_.transaction([&] { database_.execute("DELETE FROM peers; DELETE FROM neighbours"); });
}

}  // namespace blomers::federation
