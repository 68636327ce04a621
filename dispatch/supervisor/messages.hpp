// The lines that a dispatcher and a supervisor exchange. supervisor.sh sends the same replies.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocol/orders/order.hpp"
#include "protocol/orders/status.hpp"

namespace blomers::dispatch {

/// The first argument of "blomers" that makes it a supervisor. Its number changes with these messages, so
/// that a node with another version refuses it, and is served by the shell script.
constexpr std::string_view supervisor_flag = "--supervisor=1";

/// The environment of the tasks that this connection starts.
struct SetEnvironment {
  std::vector<std::string> entries;
};

/// Starts the attempt, or follows it if it has a record.
struct Start {
  orders::Order order;
  std::string folder;   ///< where it runs, on a machine that sees the job's folder
  bool remote = false;  ///< the dispatcher has another spool, and may have other files
  bool probe = false;   ///< with no record, reply `absent` and start nothing
};

struct Stop {
  std::string stem;
};

/// The job has ended.
struct Release {
  std::string job_folder;
  /// Removes its work folder if the file "work.last" still holds this: no task has used the folder since.
  std::string last_use;
};

using Request = std::variant<SetEnvironment, Start, Stop, Release>;

/// Without a line end.
std::string format_request(const Request& request);
/// Throws an InputError.
Request parse_request(std::string_view line);

/// The first line from a supervisor.
struct Ready {
  bool shell = false;  ///< there is only a shell, which runs supervisor.sh for each attempt
  std::string spool_id;
  std::string spool;
};

constexpr std::string_view ready_prefix = "blomers is ready ";
std::string format_ready(const Ready& ready);
std::optional<Ready> parse_ready(std::string_view line);

/// "STEM KIND TEXT", or "STEM STATUS". An attempt's last reply is `absent`, `claim`, or an end.
struct Reply {
  enum class Kind {
    absent,     ///< it has not been started
    claim,      ///< it has not been started, since the agent gave no permit
    elsewhere,  ///< it ran in the job's work folder
    files,      ///< likewise, and there are files in that folder
    logs,       ///< it has output, which must be copied
    output,     ///< all of its output, which is short
    errors,     ///< likewise
    status,
  };

  std::string stem;
  Kind kind = Kind::status;
  std::string text;  ///< any bytes
  orders::Status status;
};

std::string format_reply(const Reply& reply);
/// Nothing for any other line, such as one that a login shell prints.
std::optional<Reply> parse_reply(std::string_view line);

}  // namespace blomers::dispatch
