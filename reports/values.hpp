// What is measured of each resource. A value that could not be measured is empty, never zero.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "reports/resource.hpp"

namespace blomers::reports {

// Shares and rates are means over the time since the previous sample, so a first sample has none.
using Share = std::optional<double>;  ///< from 0 to 1
using Size = std::optional<Bytes>;
using Throughput = std::optional<BytesPerSecond>;
using PerSecond = std::optional<double>;
using Count = std::optional<std::uint64_t>;

/// The share of the last 10 s in which some tasks, or all, waited for the resource.
struct Pressure {
  Share some;
  Share full;
};

struct Processor {
  int number = 0;  ///< the kernel's, or the device's index; there may be gaps
  Share used;
  std::optional<double> frequency_hertz;
};

struct Cpu {
  std::optional<int> count;           ///< processors that are online and that we may run on
  std::optional<double> limit_cores;  ///< a cgroup's quota, if it is below `count`
  Share used;                         ///< of `limit_cores` if there is one, else of `count`
  Share user;
  Share system;
  Share iowait;
  Share steal;
  std::optional<double> load1;
  std::optional<double> load5;
  std::optional<double> load15;
  Pressure pressure;
  std::string model;
  std::optional<double> frequency_hertz;
  std::vector<Processor> processors;
  std::optional<double> power_watts;  ///< of all the processor packages, by RAPL
};

struct Memory {
  Size total;      ///< the cgroup's limit, if that is lower than the machine's memory
  Size available;  ///< what new work can have without swapping
  Size cached;
  Size limit;  ///< set when a cgroup's limit is what `total` gives
  Size swap_total;
  Size swap_free;
  Pressure pressure;
  Share used_alone;  ///< for a device that gives only a percentage
};

enum class LinkState : std::uint8_t { unknown, up, down };

struct Interface {
  std::string name;  ///< unique in a report; history follows it
  Status status = Status::ok;
  std::optional<int> index;  ///< the system's, which can change
  LinkState state = LinkState::unknown;
  bool loopback = false;
  Throughput speed;
  Throughput receive_rate;
  Throughput transmit_rate;
  PerSecond error_rate;  ///< both directions
  PerSecond drop_rate;
  // The system's own counters, which wrap and reset.
  Count received_bytes;
  Count transmitted_bytes;
  Count received_packets;
  Count transmitted_packets;
  Count receive_errors;
  Count transmit_errors;
  Count receive_drops;
  Count transmit_drops;
  bool in_total = true;  ///< false if its traffic also passes another interface, or never leaves the machine
};

struct Network {
  std::vector<Interface> interfaces;
};

struct FileSystem {
  std::string name;  ///< the mount point; unique in a report
  Status status = Status::ok;
  std::string device;
  std::string type;
  bool read_only = false;
  bool holds_work_folder = false;
  Size total;
  Size available;  ///< to an ordinary user
  Size used;       ///< with `available`, less than `total` by the reserved blocks
  Count inodes;
  Count inodes_available;
};

struct Disk {
  std::string name;  ///< unique in a report
  Status status = Status::ok;
  Throughput read_rate;
  Throughput write_rate;
  PerSecond reads;
  PerSecond writes;
  Share busy;
};

struct Storage {
  std::vector<FileSystem> file_systems;
  std::vector<Disk> disks;
  Pressure pressure;
};

struct Package {
  std::string name;
  std::string version;  ///< empty if unknown
  std::string origin;   ///< "dpkg", "rpm", "path" or "snmp": whose rules compare the versions

  friend bool operator==(const Package&, const Package&) = default;
};

struct Software {
  std::string system;  ///< "Debian GNU/Linux 12 (bookworm)"
  std::string kernel;
  std::string architecture;
  /// Null if unknown. A source hands out the same list again for as long as nothing changed.
  std::shared_ptr<const std::vector<Package>> packages;
};

/// The processes of one name, or one cgroup.
struct Watched {
  std::string name;            ///< unique in a report
  Status status = Status::ok;  ///< absent while nothing matches
  std::optional<int> processes;
  std::optional<double> cores;  ///< processor seconds a second
  Size memory;
  Throughput read_rate;
  Throughput write_rate;
};

struct Watch {
  std::vector<Watched> items;
};

enum class MetricKind : std::uint8_t { counter, gauge, timer, set };

/// What applications sent under one name since the previous sample.
struct ApplicationMetric {
  std::string name;  ///< unique in a report
  MetricKind kind = MetricKind::gauge;
  std::optional<double> value;  ///< a counter's rate a second, a gauge, a timer's mean, a set's size
  std::optional<double> count;  ///< a counter's total, or a timer's number of measurements
  std::optional<double> minimum;
  std::optional<double> maximum;
};

struct Statsd {
  std::vector<ApplicationMetric> items;
  Count refused;  ///< lines that were malformed or past a limit, since the start
};

/// A GPU, or one instance of a GPU that is partitioned (MIG).
struct Gpu {
  std::string name;  ///< "nvidia0", "amd1", or "nvidia0.2" for an instance; unique in a report
  Status status = Status::ok;
  std::string error;   ///< why the status is not ok
  std::string vendor;  ///< "nvidia", "amd" or "intel"
  std::string model;
  std::string uuid;
  std::string id;  ///< what selects it in CUDA_VISIBLE_DEVICES and its kin; empty if nothing can
  bool integrated = false;
  Share used;
  Size total;
  Size available;
  std::optional<double> temperature_celsius;
  std::optional<double> power_watts;
  Count energy_joules;                 ///< since its driver was loaded
  std::optional<int> task_processes;   ///< those of blomers' tasks that compute on it
  std::optional<int> other_processes;  ///< anyone else's, but not those that also draw on a screen
  Size task_memory;
};

struct Gpus {
  std::string driver;  ///< the version of NVIDIA's
  std::vector<Gpu> items;
};

/// The processes of one program or job and one user, or all of a user's.
struct Consumer {
  std::string name;        ///< the program's, the job's or the user's; only a user's is unique in a report
  std::string user;        ///< empty if `name` is a user's
  std::string program;     ///< the busiest, if these are blomers' tasks and `name` is their job's
  std::optional<int> pid;  ///< the busiest
  int processes = 0;
  int blocked = 0;  ///< processes in an uninterruptible wait, which is usually for I/O
  Share used;       ///< of all processors
  std::optional<double> cores;
  Size memory;  ///< resident
  Throughput read_rate;
  Throughput write_rate;

  bool is_job() const { return !program.empty(); }
};

/// Those who use the most processor time, memory or I/O, in order of processor time.
struct Processes {
  std::optional<int> count;
  std::optional<Seconds> span;  ///< that the rates are means over
  Share used;                   ///< by all processes
  std::vector<Consumer> items;
  std::vector<Consumer> users;
};

struct Sensor {
  std::string name;  ///< "coretemp/Package id 0"; unique in a report
  std::optional<double> temperature_celsius;
  std::optional<double> critical_celsius;
};

struct Login {
  std::string name;  ///< the user's; unique in a report
  int sessions = 0;
};

/// The machine as a whole.
struct System {
  std::string host_name;  ///< a device's sysName
  std::string location;   ///< a device's sysLocation
  std::optional<Seconds> uptime;
  bool rebooted = false;   ///< since the agent last ran; only a source's first reading says so
  Count oom_kills;         ///< since the boot
  Count recent_oom_kills;  ///< in the last 10 minutes
  std::optional<std::vector<Login>> logins;
  std::vector<Sensor> sensors;
};

/// The node's traffic, with each byte counted once.
struct Traffic {
  Throughput receive_rate;
  Throughput transmit_rate;
};

Traffic total_traffic(const Network& network);

/// The share that new work cannot have.
Share used_share(const Memory& memory);
/// Empty if there is no swap space.
Share used_swap_share(const Memory& memory);
/// Empty for a file system that makes inodes as it needs them.
Share used_inode_share(const FileSystem& file_system);
/// As `df` counts it: reserved blocks are neither used nor available.
Share used_share(const FileSystem& file_system);
/// The busier direction's share of the link's speed.
Share used_share(const Interface& interface);
/// The mean over those that tell their use.
Share used_share(const Gpus& gpus);

}  // namespace blomers::reports
