// Calls etcd's v3 API through its JSON gateway.
#pragma once

#include <memory>
#include <string>

#include "core/json_fwd.hpp"
#include "scheduler/standby/pairing/settings.hpp"

namespace Poco::Net {  // NOLINT(readability-identifier-naming): the library's name
class HTTPClientSession;
}

namespace blomers::standby {

/// It blocks, and keeps to one member of the cluster for as long as that answers.
class EtcdClient {
 public:
  explicit EtcdClient(EtcdSettings settings);
  ~EtcdClient();

  /// `method` is such as "kv/txn". Tries each member once, and then throws an Error.
  Json call(const std::string& method, const Json& request);

 private:
  Json post(const std::string& method, const std::string& body);
  void connect();

  EtcdSettings settings_;
  std::size_t member_ = 0;
  std::unique_ptr<Poco::Net::HTTPClientSession> session_;
};

}  // namespace blomers::standby
