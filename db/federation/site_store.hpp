// The peers that a site has joined by, its last neighbours, its agreements and its promises.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct PeerRow {
  std::string address;  ///< as the administrator named it
  std::string contact;
  std::string passport;
};

/// A deadline that was admitted, or the end that a guest's site was told.
enum class Promise { guaranteed, guest };

struct PromiseCount {
  std::int64_t kept = 0;
  std::int64_t broken = 0;
};

class SiteStore {
 public:
  explicit SiteStore(Database& database) : database_(database) {}

  std::vector<PeerRow> peers();
  void save_peer(const PeerRow& peer);
  std::vector<std::string> neighbours();
  void save_neighbours(const std::vector<std::string>& contacts);
  void forget_peers_and_neighbours();

  /// Adds the agreement, or replaces the one with its key.
  void save_agreement(const std::string& key, std::int64_t job, std::optional<Timestamp> needed_until,
                      const std::string& body);
  std::vector<std::string> agreements_needed(Timestamp now);
  /// Those of jobs that the journal still has, the latest first.
  std::vector<std::string> latest_agreements(int count);
  std::optional<std::string> latest_agreement_of(std::int64_t job);
  /// The job of the agreement with this key; 0 if there is none.
  std::int64_t job_under(const std::string& key);
  /// Forgets the agreements that are needed no more, and whose jobs the journal has forgotten.
  void prune_agreements(Timestamp now);

  void save_promise(std::int64_t job, Promise kind, Timestamp due);
  /// A promise is broken once its time has passed with the job unfinished, or if the job was given back.
  /// One whose job was cancelled in time counts as neither.
  PromiseCount count_promises(Promise kind, Timestamp now);

 private:
  Database& database_;
};

}  // namespace blomers::db
