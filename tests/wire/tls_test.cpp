// Certificates, the handshake, tokens and the membership file.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/socket.h>

#include <array>
#include <list>

#include "tests/support/folder.hpp"
#include "tests/support/peer/raw_peer.hpp"
#include "tests/wire/echo_service.hpp"
#include "wire/access/membership.hpp"
#include "wire/access/pinned_token.hpp"
#include "wire/client.hpp"
#include "wire/net/stream.hpp"

namespace blomers::test {
namespace {

using tls::Kind;

constexpr Seconds one_day{86400};

struct Issuer {
  tls::KeyPair authority = tls::new_authority(system_clock().utc() - 10 * one_day);

  /// Valid for three days, from `age` ago.
  tls::KeyPair pair(Kind kind, Seconds age = {}) const {
    const std::string key = tls::new_private_key();
    return {key, tls::issue(authority, tls::public_key_of(key), kind, "zoë,CN=x", system_clock().utc() - age,
                            3 * one_day)};
  }
  std::shared_ptr<const tls::Context> context(const tls::KeyPair& own) const {
    return std::make_shared<const tls::Context>(authority.certificate, own);
  }
  std::shared_ptr<const tls::Context> pinned() const {
    return tls::Context::pinned_to(tls::read_holder(authority.certificate).key_fingerprint);
  }
};

/// The user that the client is taken for, or why it is refused.
std::string handshake(std::shared_ptr<const tls::Context> server,
                      std::shared_ptr<const tls::Context> client) {
  const EchoService service({}, std::move(server));
  try {
    return wire::Client({wire::Endpoint::parse(service.address, 0), std::move(client)}).call("auth")["user"];
  } catch (const wire::RpcError& error) {
    return std::string("refused: ") + error.what();
  }
}

TEST(Tls, BothSidesOfOnePoolKnowEachOther) {
  const Issuer pool;
  const auto scheduler = pool.context(pool.pair(Kind::scheduler));
  EXPECT_EQ(handshake(scheduler, pool.context(pool.pair(Kind::user))), "zoë,CN=x");
  EXPECT_EQ(handshake(scheduler, pool.pinned()), "");
  EXPECT_EQ(handshake(scheduler, nullptr), "");
}

TEST(Tls, AClientTrustsOnlyItsOwnPoolsScheduler) {
  using testing::HasSubstr;
  const Issuer pool;
  const Issuer other;
  for (const auto& client : {pool.pinned(), pool.context({})}) {
    EXPECT_THAT(handshake(other.context(other.pair(Kind::scheduler)), client),
                HasSubstr("not from this pool"));
    // It sends the true authority's certificate, which is public, beside its own.
    EXPECT_THAT(handshake(pool.context(other.pair(Kind::scheduler)), client),
                HasSubstr("not from this pool"));
    EXPECT_THAT(handshake(pool.context(pool.pair(Kind::node)), client), HasSubstr("not that of a scheduler"));
    EXPECT_THAT(handshake(pool.context(pool.pair(Kind::scheduler, 4 * one_day)), client),
                HasSubstr("has expired"));
    EXPECT_THAT(handshake(pool.context(pool.pair(Kind::scheduler, -2 * one_day)), client),
                HasSubstr("check both clocks"));
  }
}

TEST(Tls, AServerTakesOnlyItsOwnPoolsValidCertificates) {
  const Issuer pool;
  const auto scheduler = pool.context(pool.pair(Kind::scheduler));
  EXPECT_THAT(handshake(scheduler, pool.context(Issuer().pair(Kind::user))), testing::StartsWith("refused"));
  EXPECT_THAT(handshake(scheduler, pool.context(pool.pair(Kind::user, 4 * one_day))),
              testing::HasSubstr("our certificate has expired"));
}

TEST(Tls, HandshakesThatStallKeepNoOneOut) {
  const Issuer pool;
  const EchoService service({}, pool.context(pool.pair(Kind::scheduler)));
  std::list<RawPeer> stalled;
  for (int i = 0; i < 100; ++i) stalled.emplace_back(service.address).send("\x16");
  wire::Client client(wire::Target{wire::Endpoint::parse(service.address, 0), pool.pinned()});
  EXPECT_EQ(client.call("auth")["role"], "reader");
  EXPECT_FALSE(stalled.front().was_cut_off());
}

TEST(Tls, CarriesLargeMessagesBothWays) {
  const Issuer pool;
  const EchoService service({}, pool.context(pool.pair(Kind::scheduler)));
  wire::Client client(
      {.endpoint = wire::Endpoint::parse(service.address, 0), .tls = pool.pinned(), .token = "right"});
  const Json params{{"value", std::string(1 << 20, 'x')}};
  EXPECT_TRUE(client.call("change", params) == params);
}

/// One stream has more to send than the socket takes, when the other ends its own output.
class TlsHalfClose : public testing::Test {
 protected:
  static constexpr std::size_t size = 8 << 20;

  void SetUp() override {
    std::array<int, 2> ends{};
    ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
    sender_.emplace(loop_, FileDescriptor(ends[0]), server_->accept());
    receiver_.emplace(loop_, FileDescriptor(ends[1]), client_->connect());
    sender_->notify(
        {.ended = [this] { ended_ = true; }, .failed = [this](const std::string&) { failed_ = true; }});
    ASSERT_TRUE(comes_true([&] { return !sender_->is_handshaking() && !receiver_->is_handshaking(); }));
    receiver_->set_reading(false);
    sender_->write(std::string(size, 'x'));
    receiver_->end_writing();
    ASSERT_TRUE(comes_true([&] { return ended_; }));
  }

  bool comes_true(const std::function<bool()>& condition) {
    const Instant end = system_clock().monotonic() + Seconds{20};
    wire::Timer check(loop_, [&] {
      if (condition() || system_clock().monotonic() > end) loop_.stop();
    });
    check.repeat(Seconds{0.005});
    loop_.run();
    return condition();
  }

  Issuer pool_;
  std::shared_ptr<const tls::Context> server_ = pool_.context(pool_.pair(Kind::scheduler));
  std::shared_ptr<const tls::Context> client_ = pool_.pinned();
  wire::EventLoop loop_;
  std::optional<wire::Stream> sender_;
  std::optional<wire::Stream> receiver_;
  bool ended_ = false;
  bool failed_ = false;
};

TEST_F(TlsHalfClose, TheRestIsStillSent) {
  receiver_->set_reading(true);
  EXPECT_TRUE(comes_true([&] { return receiver_->unread() == size; }));
  EXPECT_FALSE(failed_);
}

TEST_F(TlsHalfClose, APeerThatThenGoesIsNoticed) {
  receiver_.reset();
  EXPECT_TRUE(comes_true([&] { return failed_; }));
}

RC_GTEST_PROP(PinnedToken, ReadsBackWholeAndNeverInPart, (const std::string& seed)) {
  const wire::PinnedToken token{tls::sha256(seed), tls::sha256(seed + '.').substr(32)};
  std::string text = token.to_string();
  RC_ASSERT(wire::read_invitation(" " + text + "\r\n").to_string() == text);
  const auto at = *rc::gen::inRange<std::size_t>(0, text.size());
  RC_ASSERT(!wire::PinnedToken::parse(text.substr(0, at)).has_value());
  text[at] = '_';
  RC_ASSERT(!wire::PinnedToken::parse(text).has_value());
}

TEST(Membership, IsPrivateReadsBackAndIsRenewedAfterAThirdOfItsLife) {
  const Issuer pool;
  const ScratchFolder folder;
  const std::string file = folder / "membership.json";
  EXPECT_FALSE(wire::Membership::load(file));
  const wire::Membership membership{
      {"head", 7471}, pool.authority.certificate, pool.pair(Kind::node), {"card:1"}};
  membership.save(file);
  EXPECT_TRUE(wire::Membership::load(file) == membership);
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(tls::read_holder(membership.own.certificate).valid_until - membership.renewal_time(),
            2 * one_day);

  const Json whole = parse_json(folder.read("membership.json"));
  for (const Json& damage : {Json{{"version", 2}}, Json{{"authority", "x"}}, Json{{"certificate", nullptr}},
                             Json{{"private_key", tls::new_private_key()}}}) {
    Json damaged = whole;
    damaged.update(damage);
    folder.write("membership.json", dump_json(damaged));
    EXPECT_THAT([&] { wire::Membership::load(file); },
                testing::ThrowsMessage<InputError>(testing::StartsWith(file)))
        << damage;
  }
}

}  // namespace
}  // namespace blomers::test
