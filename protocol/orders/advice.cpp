#include "protocol/orders/advice.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace blomers::orders {

std::string how_to_get_dispatcher(std::string_view job, std::string_view user) {
  return fmt::format(
      R"(its owner can run "blomers wait --run {}", or keep a dispatcher with "systemctl --user enable --now )"
      R"(blomers-dispatch"; an administrator can enable blomers-dispatch@{})",
      job, printable(user));
}

std::string restore_warning(Timestamp backup) {
  return fmt::format(
      "was restored from a backup of {}, so a task that ran since then may run again if its "
      "dispatcher's spool has no record of that",
      format_local_time(backup));
}

}  // namespace blomers::orders
