// What can be done to SNMP devices.
#pragma once

#include "gui/model/tables/devices.hpp"
#include "gui/views/view_context.hpp"

namespace blomers::gui {

Action add_device_action(ViewContext& context);
Action discover_action(ViewContext& context);
Action test_device_action(ViewContext& context, const Device& device);
Action remove_device_action(ViewContext& context, const Device& device);

}  // namespace blomers::gui
