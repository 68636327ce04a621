// Text for a POSIX shell, in which users' text stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/orders/order.hpp"

namespace blomers::dispatch {

/// One word that stands for exactly `text`.
std::string shell_word(std::string_view text);
std::string shell_words(const std::vector<std::string>& words);

enum class SupervisorMode {
  start,  ///< run the attempt, or follow the supervisor that has
  probe,  ///< follow it, or say "absent"
  batch,  ///< run it, unless another supervisor has
};

/// A script that supervises the attempt, and prints lines that start with its stem. `spool` is a shell
/// expression, and `enter` the commands that lead into the task's folder.
std::string supervisor_script(const orders::Order& order, SupervisorMode mode, std::string_view spool,
                              std::string_view enter);

}  // namespace blomers::dispatch
