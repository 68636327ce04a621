// Whatever another site sends, a line a message, is refused as bad input or taken without harm.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/federation/joint_search/validation.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "scheduler/federation/negotiation/site.hpp"

namespace blomers::federation {
namespace {

/// Takes any work, and checks that all that it stores or sends can be read again.
class AcceptingScheduler final : public LocalScheduler, public Transport {
 public:
  ManualClock clock;

 private:
  void quote(const Work& /*work*/, std::function<void(std::optional<Timestamp>)> answer) override {
    answer(clock.utc());
  }
  std::optional<std::string> profile(const Query& /*survey*/) override { return "{}"; }
  bool may_delegate(JobId /*job*/, const Contact& /*site*/) override { return true; }

  bool commit(Agreement& agreement) override {
    if (agreement.side == Agreement::Side::host && agreement.stage == Stage::accepted)
      agreement.job = ++last_job_;
    must_hold([&] { return agreement_from_json(to_json(agreement)).stage == agreement.stage; });
    return true;
  }

  void send(const Contact& /*to*/, const Message& message) override {
    must_hold([&] { return message_from_json(to_json(message)).index() == message.index(); });
  }

  static void must_hold(const std::function<bool()>& check) noexcept {
    if (!check()) std::abort();
  }

  JobId last_job_ = 1;
};

void unless_refused(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError& error) {
    if (error.cause().empty()) std::abort();
  }
}

void feed_messages(std::string_view text) {
  AcceptingScheduler scheduler;
  Site site({{"self"}, scheduler.clock, scheduler, scheduler, Random(1)}, {});
  site.negotiator().seek(1, {});
  for (const std::string_view line : split(text, "\n")) {
    unless_refused([&] {
      site.receive({"site" + std::to_string(line.size() % 9)}, message_from_json(parse_json(line)));
    });
    scheduler.clock.advance(Seconds{1});
    site.tick();
  }
  unless_refused([&] { agreement_from_json(parse_json(text)); });
  unless_refused([&] { validate(unpack_input(text)); });
}

}  // namespace
}  // namespace blomers::federation

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  blomers::federation::feed_messages({reinterpret_cast<const char*>(data), size});
  return 0;
}
