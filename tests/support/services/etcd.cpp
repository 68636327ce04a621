#include "tests/support/services/etcd.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace blomers::test {

RunningEtcd::RunningEtcd(const std::string& host, const Words& wrapper, const Words& flags)
    : url_(fmt::format("{}://{}:{}", std::ranges::count(flags, "--cert-file") > 0 ? "https" : "http", host,
                       free_port())) {
  const std::string peers = fmt::format("http://127.0.0.1:{}", free_port());
  Words words = wrapper;
  words.insert(words.end(), {"etcd", "--data-dir", folder_ / "data", "--listen-client-urls", url_,
                             "--advertise-client-urls", url_, "--listen-peer-urls", peers,
                             "--initial-advertise-peer-urls", peers, "--initial-cluster", "default=" + peers,
                             "--heartbeat-interval", "100", "--election-timeout", "500"});
  words.insert(words.end(), flags.begin(), flags.end());
  process_.emplace(words);
  process_->await_log("client requests on ");
}

}  // namespace blomers::test
