// A site's resources in the hierarchical XML rendering of GLUE 2.0, which grid information systems read.
#pragma once

#include "scheduler/federation/delegation/scheduler_facade.hpp"

namespace blomers::federation {

/// Nodes of one size are one ExecutionEnvironment.
std::string glue_document(const Contact& site, const PoolStatus& status, Timestamp now);

}  // namespace blomers::federation
