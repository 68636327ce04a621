// Calls that let nodes into the pool, take them out of it, and list their tasks.
#pragma once

#include "gui/remote/session.hpp"

namespace blomers::gui {

struct InvitationRequest {
  QString user;  ///< empty to invite machines
  QString role;  ///< the user's
  int uses = 1;
  Seconds lifetime{3600};
  QString address;  ///< of the scheduler, as the invited machine sees it; empty for its own
};

struct Invitation {
  QString command;  ///< for a shell on the invited machine
  double expires = 0;
  QString warning;
};

void invite(Session& session, const InvitationRequest& request, const Callback<Invitation>& reply);

// Each of these gives a sentence that says what was done.
void drain_node(Session& session, const Node& node, const Drain& drain, Callback<QString> reply);
void resume_node(Session& session, const Node& node, Callback<QString> reply);
void remove_node(Session& session, const Node& node, Callback<QString> reply);

/// The pool's tasks that run there.
void fetch_node_tasks(Session& session, const QString& node, Callback<std::vector<NodeTask>> reply);

}  // namespace blomers::gui
