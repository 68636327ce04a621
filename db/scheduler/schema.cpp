#include "db/scheduler/schema.hpp"

#include <array>

#include "db/alerts/alert_store.hpp"
#include "db/journal/announcement_store.hpp"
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

// Contacts, certificate chains ("passport") and bodies are JSON.
constexpr std::string_view federation_tables = R"sql(
  CREATE TABLE peers (address TEXT PRIMARY KEY, contact TEXT NOT NULL, passport TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE neighbours (contact TEXT NOT NULL);
  CREATE TABLE agreements (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    job INTEGER NOT NULL,  -- 0 for a guest that was never taken in
    needed_until REAL,     -- null while it is open
    body TEXT NOT NULL
  );
  CREATE INDEX agreements_by_job ON agreements (job);
  CREATE TABLE promises (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    due REAL NOT NULL
  );
)sql";

constexpr std::string_view node_roles = "ALTER TABLE nodes ADD COLUMN role INTEGER NOT NULL DEFAULT 0";

constexpr std::string_view gpu_and_drain_tables = R"sql(
  CREATE TABLE run_gpus (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,
    gpus TEXT NOT NULL,  -- a line for each of the run's nodes, with the IDs separated by commas
    PRIMARY KEY (job, task)
  ) WITHOUT ROWID;
  CREATE TABLE drains (
    node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL,
    reason TEXT NOT NULL
  );
  CREATE INDEX drains_by_node ON drains (node);
)sql";

constexpr std::string_view key_rotation = R"sql(
  CREATE TABLE authority_rotations (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    private_key TEXT NOT NULL,  -- empty once a later key has replaced it
    certificate TEXT NOT NULL,
    link TEXT NOT NULL          -- a certificate of this key, signed by the one before
  );
  ALTER TABLE grants ADD COLUMN rotation INTEGER NOT NULL DEFAULT 0;
)sql";

constexpr std::array scheduler_migrations{
    network_map_tables,  access_tables,        journal_tables,   alert_tables,
    prediction_tables,   federation_tables,    node_roles,       lease_columns,
    announcement_tables, gpu_and_drain_tables, usage_tables,     task_hold_and_promised_end_tables,
    paging_and_pruning,  key_rotation,         alert_rule_tables};

}  // namespace

Schema scheduler_schema() {
  return {
      .application_id = 0x626c6d53 /* "blmS" */, .migrations = scheduler_migrations, .holds_secrets = true};
}

}  // namespace blomers::db
