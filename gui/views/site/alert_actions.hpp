// What can be done to alerts and to their rules.
#pragma once

#include "gui/views/view_context.hpp"

namespace blomers::gui {

Action silence_action(ViewContext& context, const Alert& alert);
/// Silencing it, and the links to what it is about. Adds nothing if there is no such alert.
void add_alert_menu(QMenu& menu, ViewContext& context, qint64 alert);
Action test_alert_action(ViewContext& context);

/// Without a `rule`, it adds one.
Action edit_rule_action(ViewContext& context, const std::optional<AlertRule>& rule);
void add_rule_menu(QMenu& menu, ViewContext& context, const AlertRule& rule);

}  // namespace blomers::gui
