// The tables of what the scheduler has learned, as a step of its schema.
#pragma once

#include <string_view>

namespace blomers::db {

inline constexpr std::string_view prediction_tables = R"sql(
  CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL,
    run TEXT NOT NULL  -- JSON
  );
  CREATE INDEX lessons_by_family ON lessons (family, id);
  CREATE TABLE speeds (node TEXT PRIMARY KEY, logarithm REAL NOT NULL, evidence REAL NOT NULL) WITHOUT ROWID;
  CREATE TABLE outside_load (
    node TEXT NOT NULL,    -- its ID
    series TEXT NOT NULL,
    until REAL NOT NULL,   -- the end of the last slot, in Unix seconds
    step REAL NOT NULL,
    slots BLOB NOT NULL,   -- shares in 10,000ths, two bytes each, low byte first; 65535 for a gap
    PRIMARY KEY (node, series)
  );
)sql";

}  // namespace blomers::db
