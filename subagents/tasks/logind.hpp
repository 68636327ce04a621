// Asks systemd-logind who is logged in at this machine's own screens.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"

struct sd_bus;

namespace blomers::agent {

/// A user's session that a seat is showing.
struct SeatSession {
  std::string user;
  bool graphical = false;
  bool idle = false;  ///< as its desktop says, or locked
};

/// It connects when it is first asked, and a bus or a logind that hangs holds it up for a moment only.
class Logind {
 public:
  /// `root` holds run/dbus/.
  explicit Logind(const std::filesystem::path& root) : socket_(root / "run/dbus/system_bus_socket") {}

  /// Nothing if logind does not answer.
  std::optional<std::vector<SeatSession>> sessions();

 private:
  bool connect();
  std::optional<std::vector<SeatSession>> list_sessions();

  std::string socket_;
  std::shared_ptr<sd_bus> bus_;
  Instant next_try_;
};

}  // namespace blomers::agent
