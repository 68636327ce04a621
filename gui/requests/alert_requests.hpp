// Calls that silence alerts, change their rules and test their delivery.
#pragma once

#include "gui/remote/session.hpp"

namespace blomers::gui {

void fetch_rules(Session& session, Callback<AlertRules> reply);

// Each of these gives a text that says what was done.

/// Silences the alert's rule for its subject.
void silence_alert(Session& session, const Alert& alert, Seconds length, const QString& reason,
                   Callback<QString> reply);
void lift_silence(Session& session, qint64 id, Callback<QString> reply);
/// Sets whether it is enabled, and those values that `rule` has. An empty value is unset.
void save_rule(Session& session, const AlertRule& rule, bool is_new, Callback<QString> reply);
/// Removes an added rule, or undoes the changes to another.
void remove_rule(Session& session, const QString& name, Callback<QString> reply);
/// Fails if there is no receiver, or if one did not get it.
void send_test_alert(Session& session, const Callback<QString>& reply);

}  // namespace blomers::gui
