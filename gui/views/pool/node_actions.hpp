// What can be done to a node, wherever one is shown.
#pragma once

#include "gui/views/view_context.hpp"

namespace blomers::gui {

/// Of machines, or of a person.
Action invite_action(ViewContext& context);
/// Drain, resume and remove.
void add_node_actions(QMenu& menu, ViewContext& context, const Node& node);
/// The links to its page and its graphs, then its actions. Adds nothing if there is no such node.
void add_node_menu(QMenu& menu, ViewContext& context, const QString& id_or_name);

}  // namespace blomers::gui
