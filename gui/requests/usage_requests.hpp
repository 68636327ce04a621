// Asks the scheduler what users' tasks have used.
#pragma once

#include "gui/model/tables/usage.hpp"
#include "gui/remote/session.hpp"

namespace blomers::gui {

/// `by` is "user" or "node".
void fetch_usage(Session& session, const QString& by, Span span, const Callback<UsageReport>& reply);

}  // namespace blomers::gui
