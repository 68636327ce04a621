// The method "usage.get": who used what.
#pragma once

#include "scheduler/usage/accounting.hpp"

namespace blomers::service {

/// An administrator sees everyone's usage, and anyone else only their own. Throws an InputError or an
/// RpcError.
Json usage_report(const Accounting& accounting, const wire::Caller& caller, const Json& params,
                  Timestamp now);

}  // namespace blomers::service
