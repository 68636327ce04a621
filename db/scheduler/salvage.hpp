// Brings into a restored database what is still true in the one that it replaces.
#pragma once

#include <filesystem>

#include "db/sqlite/database.hpp"

namespace blomers::db {

struct Salvage {
  int ended_jobs = 0;  ///< that the backup has as unfinished
  int revocations = 0;
  int rotations = 0;  ///< of the authority's key
  int lost_jobs = 0;  ///< submitted after the backup; their IDs are not used again
};

/// `later` is a copy of the replaced database, which this may change. It may be damaged or another pool's:
/// each job is taken whole or not at all.
Salvage salvage(Database& restored, const std::filesystem::path& later);

}  // namespace blomers::db
