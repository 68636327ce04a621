// The tables of a site's dealings with others, as a step of the scheduler's schema.
#pragma once

#include <string_view>

namespace blomers::db {

// Times are Unix seconds. Contacts, passports and bodies are JSON.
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

}  // namespace blomers::db
