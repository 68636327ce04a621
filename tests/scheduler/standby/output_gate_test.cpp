// Nothing leaves a loop before the changes behind it are released.
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>

#include "wire/net/stream.hpp"

namespace blomers::standby {
namespace {

TEST(OutputGate, ReleasesEachMessageWithItsChangeAndInOrder) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
  const FileDescriptor peer(ends[0]);
  const auto arrived = [&] {
    std::string bytes(100, '\0');
    bytes.resize(std::max<ssize_t>(0, ::recv(peer.get(), bytes.data(), bytes.size(), 0)));
    return bytes;
  };
  wire::EventLoop loop;
  wire::OutputGate& gate = loop.output_gate();
  std::optional<wire::Stream> stream(std::in_place, loop, FileDescriptor(ends[1]));
  stream->write("a");
  gate.hold_until(10);
  stream->write("b");
  gate.hold_until(20);
  stream->write("c");
  stream->write_ungated("?");
  gate.release(9);
  EXPECT_EQ(arrived(), "a?");
  EXPECT_EQ(stream->unsent(), 2U);
  gate.release(10);
  EXPECT_EQ(arrived(), "b");
  gate.release(20);
  stream->write("d");
  EXPECT_EQ(arrived(), "cd");

  gate.hold_until(30);
  stream->write("never");
  stream.reset();
  gate.release(30);
  EXPECT_EQ(arrived(), "");
}

}  // namespace
}  // namespace blomers::standby
