// Polls one device for its resources, each at its own interval, without blocking.
#pragma once

#include <poll.h>

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "subagents/devices/device.hpp"
#include "subagents/devices/lookup.hpp"
#include "subagents/devices/profiles/reader.hpp"
#include "subagents/devices/walk.hpp"
#include "subagents/polling/feed.hpp"
#include "subagents/smi/device_source.hpp"
#include "wire/snmp/netsnmp/client.hpp"

namespace blomers::snmp {

/// Null for a resource that SNMP does not describe.
std::unique_ptr<DeviceSource> make_device_source(reports::Resource resource);

/// What a device has said of its kind, as far as it was asked.
struct Identity {
  Oid object_id;
  std::string description;
  std::set<std::string> profiles;  ///< those that have given a reading
};

class Poller {
 public:
  /// The first poll is due at `start`. The user's `profiles` must outlive the poller. Throws an InputError
  /// for a bad address.
  Poller(Device device, const subagents::Feeds& feeds, std::span<const Profile> profiles, Instant start);

  const Identity& identity() const { return identity_; }

  /// `step` is due when this is ready, or at `due()`.
  pollfd poll_fd() const;
  Instant due() const { return due_; }
  void step(bool ready, Instant now);

  /// Makes every resource due by `when`.
  void resample(Instant when);

 private:
  struct Subagent {
    std::unique_ptr<DeviceSource> source;
    ProfileReader profile;
    subagents::Feed* feed = nullptr;
    Instant due;  ///< or, while it is polled, when that began
    std::optional<Walk> walk;
    RequestLimits limits;
    int walks = 0;  ///< that ended well
    bool delivered = false;
    std::optional<reports::Reading> standard;  ///< of the standard MIBs, while the maker's is being read
  };

  bool busy() const;
  RequestLimits default_limits() const;
  /// False while the device's name is being looked up. Throws an Error.
  bool connect(Instant now);
  void start_due(Instant now);
  void proceed(std::size_t tag, Instant now);
  void finish_standard_walk(std::size_t tag, Instant now);
  void finish_profile_walk(std::size_t tag, Instant now);
  /// Starts the walk for the profile's next rule, or delivers the reading if there is none.
  void follow_profile(std::size_t tag, Instant now);
  void fail(Subagent& subagent, Fault fault, Instant now);
  static void deliver(Subagent& subagent, reports::Reading reading, Instant now);
  Instant next_step(Instant now) const;

  Device device_;
  wire::Endpoint address_;
  std::vector<Subagent> subagents_;
  std::optional<Lookup> lookup_;
  Instant lookup_deadline_;
  std::unique_ptr<Client> client_;
  bool session_worked_ = false;
  bool reconnect_ = false;  ///< once the walks under way have ended
  std::size_t peer_ = 0;    ///< which of a name's addresses to try
  bool answered_ = false;   ///< ever
  Identity identity_;
  Instant due_;
};

}  // namespace blomers::snmp
