// A real etcd of one member, for tests and benchmarks.
#pragma once

#include "tests/support/services/services.hpp"

namespace blomers::test {

/// Its elections are quick, since they bound the shortest lease that it grants: 1 s here.
class RunningEtcd {
 public:
  /// It listens on `host`, and is started behind `wrapper`. With "--cert-file" among `flags`, it speaks TLS.
  explicit RunningEtcd(const std::string& host = "127.0.0.1", const Words& wrapper = {},
                       const Words& flags = {});

  const std::string& url() const { return url_; }
  Process& process() { return *process_; }

 private:
  ScratchFolder folder_;
  std::string url_;
  std::optional<Process> process_;
};

}  // namespace blomers::test
