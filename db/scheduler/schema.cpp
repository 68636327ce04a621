#include "db/scheduler/schema.hpp"

#include <array>

#include "db/alerts/alert_store.hpp"
#include "db/federation/tables.hpp"
#include "db/journal/tables.hpp"
#include "db/prediction/tables.hpp"

namespace blomers::db {
namespace {

// Times are Unix seconds.
constexpr std::string_view network_map_tables = R"sql(
  CREATE TABLE agents (address TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    site TEXT NOT NULL,
    owner TEXT NOT NULL,  -- the key fingerprint of the enrolled agent that serves it, or empty
    standing INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE endpoints (
    node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    resource TEXT NOT NULL,
    address TEXT NOT NULL,
    PRIMARY KEY (node, resource)
  ) WITHOUT ROWID;
)sql";

constexpr std::string_view access_tables = R"sql(
  CREATE TABLE authority (private_key TEXT NOT NULL, certificate TEXT NOT NULL);
  CREATE TABLE grants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,  -- of a secret, or of a certificate's key
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created REAL NOT NULL,
    expires REAL,
    uses_left INTEGER,
    revoked INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    user TEXT NOT NULL,
    address TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL
  );
)sql";

constexpr std::array scheduler_migrations{network_map_tables, access_tables,     journal_tables,
                                          alert_tables,       prediction_tables, federation_tables};

}  // namespace

Schema scheduler_schema() {
  return {.application_id = 0x626c6d53 /* "blmS" */, .migrations = scheduler_migrations};
}

}  // namespace blomers::db
