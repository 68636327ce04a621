// The commands with which administrators set up, check and repair a pool.
#pragma once

#include "cli/client/session.hpp"

namespace blomers::cli {

void add_devices(Session& session);
void add_configure(Session& session);
void add_invite(Session& session);
void add_join(Session& session);
void add_tokens(Session& session);
void add_authority(Session& session);
void add_audit(Session& session);
void add_backup(Session& session);
void add_restore(Session& session);
void add_standby(Session& session);
void add_promote(Session& session);
void add_doctor(Session& session);

}  // namespace blomers::cli
