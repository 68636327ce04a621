// A site's resources in the hierarchical XML rendering of GLUE 2.0, which grid information systems read.
#pragma once

#include "planner/model/pool.hpp"
#include "scheduler/federation/negotiation/message.hpp"
#include "scheduler/queue/state/queue.hpp"

namespace blomers::service {

/// Nodes of one size are one ExecutionEnvironment.
std::string glue_document(const federation::Contact& site, const model::Pool& pool, const queue::Queue& queue,
                          Timestamp now);

}  // namespace blomers::service
