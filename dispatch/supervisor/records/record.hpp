// What a spool says about an attempt that has been started.
#pragma once

#include <string>

#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

struct Record {
  orders::Status status;
  /// It has no end, and the supervisor that started it during this boot has gone. It may still be running.
  bool orphaned = false;
};

/// Changes whenever this machine starts.
const std::string& boot_id();

/// For an attempt that began before this machine last started, and has no end.
orders::Status lost_in_restart();

}  // namespace blomers::dispatch
