// What every command shares: the options before its name, and the connection to the scheduler.
#pragma once

#include <memory>
#include <string>

#include "core/arguments/command_line.hpp"
#include "core/json_fwd.hpp"
#include "wire/client.hpp"

namespace blomers::cli {

class Session {
 public:
  /// Declares --server, --token-file and --json, which may stand before or after a command's name.
  explicit Session(const Command& program);

  /// A new command, whose help also shows the shared options.
  Command command(const std::string& name, const std::string& summary);
  Command command(const Command& parent, const std::string& name, const std::string& summary);

  bool json() const { return json_; }
  /// Whether --server was given, or a scheduler is configured for this user.
  bool has_scheduler() const;
  wire::Target target() const;
  /// Connects when it is first asked for. Throws an Error that says what to try.
  wire::Client& scheduler();

  /// With --json, prints `result` and gives true; else the caller prints it for people.
  bool print_if_json(const Json& result) const;

 private:
  void declare_options(const Command& command);
  void renew_certificate();

  Command program_;
  std::string server_;
  std::string token_file_;
  bool json_ = false;
  std::unique_ptr<wire::Client> client_;
};

}  // namespace blomers::cli
