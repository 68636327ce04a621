// Stores the peers that this site joined through, and its latest neighbours.
#pragma once

#include "db/sqlite/database.hpp"
#include "scheduler/federation/links/certificate_chains.hpp"

namespace blomers::federation {

struct Peer {
  std::string address;  ///< as the administrator gave it
  Contact contact;
  CertificateChain chain;  ///< the one that it issued to this site
};

class PeerStore {
 public:
  explicit PeerStore(db::Database& database) : database_(database) {}

  std::vector<Peer> peers();
  void save_peer(const Peer& peer);
  std::vector<Contact> neighbours();
  void save_neighbours(const std::vector<Contact>& contacts);
  void clear();

 private:
  db::Database& database_;
};

}  // namespace blomers::federation
