// Whatever a peer sends, it gets HTTP or lines of JSON, and the connection ends. Addresses and tokens read
// back.
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "core/json.hpp"
#include "core/text.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/connection.hpp"
#include "wire/net/endpoint.hpp"

namespace {

using namespace blomers;

std::string answer_to(std::string_view bytes) {
  wire::Methods methods;
  methods.add("echo", wire::Role::unprivileged, "text list",
              [](const wire::Call& call) { call.reply(call.params()); });
  methods.add("change", wire::Role::admin, "", [](const wire::Call&) { std::abort(); });
  methods.add_page("/page", wire::Role::reader, [] { return http::Response{}; });
  const wire::Limits limits{.message = kibibytes(2),
                            .unprivileged_message = kibibytes(1),
                            .values = 200,
                            .batch = 20,
                            .requests_per_second = 1e9};

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0) std::abort();
  const FileDescriptor peer(ends[0]);
  write_all(peer.get(), bytes);
  ::shutdown(peer.get(), SHUT_WR);

  wire::EventLoop loop;
  const auto connection = wire::Connection::open(
      loop, std::make_unique<wire::Stream>(loop, FileDescriptor(ends[1])), {.local = true},
      std::make_shared<const wire::ConnectionOptions>(
          wire::ConnectionOptions{.methods = &methods, .limits = limits}));
  std::string answer;
  bool ended = false;
  const wire::Watch reader(loop, wire::Watch::Kind::readable, peer.get(), [&] {
    std::array<char, 4096> piece{};
    const ssize_t count = ::read(peer.get(), piece.data(), piece.size());
    ended = count <= 0;
    if (!ended) answer.append(piece.data(), count);
  });
  loop.run_until([&] { return ended; });
  return answer;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (const std::string answer = answer_to(bytes); !answer.starts_with("HTTP/1.1 ")) {
    for (const std::string_view line : split(answer, "\n")) {
      if (!Json::accept(line)) std::abort();
    }
  }
  http::RequestReader reader(kibibytes(1));
  const std::size_t piece = 1 + size % 7;
  for (std::size_t at = 0; at < size && !reader.complete(); at += piece) {
    if (reader.feed(bytes.substr(at, piece))) break;
  }
  if (const auto token = wire::PinnedToken::parse(bytes);
      token && !wire::PinnedToken::parse(token->to_string()))
    std::abort();
  wire::Endpoint endpoint;
  try {
    endpoint = wire::Endpoint::parse(bytes, 1);
  } catch (const InputError&) {
    return 0;
  }
  if (wire::Endpoint::parse(endpoint.to_string(), 2) != endpoint) std::abort();
  return 0;
}
