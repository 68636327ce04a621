// A real blomers-agent on a port that the kernel chose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"
#include "wire/client.hpp"

namespace blomers::test {

inline std::vector<std::string> joined(std::vector<std::string> first,
                                       const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct RunningAgent {
  /// `wrapper` is a command that ends by executing the rest of its arguments.
  RunningAgent(const std::string& state, const std::vector<std::string>& options,
               const std::vector<std::string>& wrapper = {})
      : process(joined(
            wrapper, joined({program_path("blomers-agent"), "--listen", "127.0.0.1:0", "--state-dir", state},
                            options))),
        address(process.await_log("listening on ")),
        socket(state + "/control.sock") {}

  Json call(std::string_view method, const Json& params = Json::object()) const {
    return wire::Client(address).call(method, params);
  }
  Json set(const Json& settings) const {
    return wire::Client(socket).call("settings.set", {{"settings", settings}});
  }
  Json report(const std::string& resource) const { return call("snapshot")["resources"][resource]; }

  Process process;
  std::string address;
  std::string socket;
};

}  // namespace blomers::test
