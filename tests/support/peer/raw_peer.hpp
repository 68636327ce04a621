// A bare socket to one of our services, for saying what no proper client would.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace blomers::test {

/// Waiting for longer than `patience` throws.
class RawPeer {
 public:
  explicit RawPeer(std::string_view address);

  /// False if the service has hung up.
  bool send(std::string_view bytes);
  /// Sends as much as the socket takes at once, and says how much that was.
  std::size_t offer(std::string_view bytes);
  void end_writing();

  /// Nothing once the service has hung up.
  std::optional<std::string> line();
  /// All that comes until the service hangs up.
  std::string rest();
  bool was_cut_off() const;

 private:
  bool receive();

  FileDescriptor socket_;
  std::string received_;
};

/// One line of JSON-RPC; `params` is JSON text.
std::string request_line(std::string_view method, std::string_view params = "{}", int id = 1);

std::string repeated(std::string_view text, std::size_t times);

}  // namespace blomers::test
