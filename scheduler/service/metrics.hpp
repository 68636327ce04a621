// The scheduler's own figures, in Prometheus's text format.
#pragma once

#include <string>

#include "scheduler/queue/planning.hpp"

namespace blomers::service {

std::string metrics_text(const nodes::NodeRegistry& registry, const queue::Queue& queue,
                         const Planning& planning, std::size_t connections, bool journal_writable);

}  // namespace blomers::service
