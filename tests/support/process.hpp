// Real processes for system tests, none of which outlives its test.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "core/units.hpp"

namespace blomers::test {

/// Generous, since tests must pass on a loaded machine; only a failing test waits this long.
constexpr Seconds patience{60};

/// Polls until `condition` holds. False if `limit` passes first.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Seconds limit = patience);

struct Launch {
  std::vector<std::string> environment;  ///< "NAME=value" entries, added to this process's
  std::string input;
};

/// A child whose output is kept. It is killed with this object, or if the starting thread ends.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool running();
  void signal(int number) const;

  /// The exit status, or 128 plus the signal that ended it. Throws if it is still running at `limit`.
  int wait(Seconds limit = patience);
  /// Sends SIGTERM and waits.
  int stop();

  std::string output() const;
  std::string errors() const;

  /// Waits for a whole line on standard error that holds `marker`, and gives what follows the marker.
  /// Our services log "listening on HOST:PORT", so they can be started on port 0.
  std::string await_log(std::string_view marker);

 private:
  FileDescriptor output_;
  FileDescriptor errors_;
  pid_t id_ = -1;
  std::optional<int> status_;
};

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program to its end.
Outcome run(const std::vector<std::string>& arguments, const Launch& launch = {});

enum class Transport { tcp, udp };

/// A loopback port that is kept for this test, for a program that cannot take port 0 or that will be
/// restarted.
int free_port(Transport transport = Transport::tcp);

}  // namespace blomers::test
