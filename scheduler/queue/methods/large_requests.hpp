// Takes a request in parts, since a job file may be larger than a message, and slow to parse.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/worker.hpp"
#include "wire/methods.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::service {

/// Adds "request.append", which takes a part of the params as JSON text, and "request.run", which calls a
/// method with all the parts that came on its connection.
class LargeRequests {
 public:
  LargeRequests(wire::Methods& methods, wire::EventLoop& loop);

 private:
  struct Upload {
    std::vector<std::string> parts;
    std::size_t size = 0;
  };

  void append(const wire::Call& call);
  void run(const wire::Call& call);
  void drop_abandoned();

  const wire::Methods& methods_;
  wire::EventLoop& loop_;
  std::map<std::weak_ptr<wire::Connection>, Upload, std::owner_less<>> uploads_;
  wire::Timer cleaning_;
  Worker parser_{1, 2};
};

}  // namespace blomers::service
