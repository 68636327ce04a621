// A scheduler's first role, and how a new standby joins its primary.
#pragma once

#include "core/json_fwd.hpp"
#include "db/sqlite/database.hpp"
#include "scheduler/standby/role.hpp"

namespace blomers::standby {

/// The state folder decides, if it has ever been part of a pair. Otherwise, if the settings name a primary,
/// this joins it first, which blocks. `listen` is where this scheduler will listen. Throws an Error.
NextRole first_role(const RoleSettings& settings, const wire::Endpoint& listen);

/// The authority's keys. Until the copy comes, they are all that a new standby has.
Json authority_for_standby(db::Database& database);

}  // namespace blomers::standby
