// The ends that a user's dispatchers have seen, for a scheduler that is restored from an earlier backup.
#pragma once

#include <string>

#include "dispatch/engines/spool.hpp"
#include "wire/connection.hpp"

namespace blomers::dispatch {

/// Adds a line to the job's file "ends". A line that cannot be written only lets its task run again.
void log_end(const Spool& spool, const orders::Order& order, const orders::Status& status);

/// Gives the scheduler what the spool has of a restored job, without the failures that a success followed.
void send_logged_ends(const Spool& spool, const std::string& job_folder, wire::Connection& scheduler);

}  // namespace blomers::dispatch
