// A guaranteed deadline is accepted only if the plan keeps it.
#include "tests/scheduler/logic/virtual_scheduler.hpp"

namespace blomers::service {
namespace {

using AdmissionControl = VirtualScheduler;

std::string guaranteed(const std::string& name, const std::string& deadline) {
  return reservation(name, "1h", "class='guaranteed' start='+1h' deadline='" + deadline + "'");
}

TEST_F(AdmissionControl, TwoWhoAskAtOnceAreNotPromisedTheSameRoom) {
  const auto first = start_submit(guaranteed("a", "+2.5h"));
  const auto second = start_submit(guaranteed("b", "+2.5h"));
  EXPECT_EQ(await(first).error, "");
  const std::string refusal = await(second).error;
  ASSERT_THAT(refusal, HasSubstr("the earliest that can be guaranteed"));
  EXPECT_EQ(jobs().queue().named("ann", "b"), nullptr);
  const double offered = std::stod(refusal.substr(refusal.find("(+") + 2));
  EXPECT_NEAR(offered, 3 * 3600, 5);
  submit(guaranteed("b", "+" + std::to_string(offered) + "s"));
}

TEST_F(AdmissionControl, OrdinaryWorkMakesWay) {
  submit(reservation("ordinary", "10h", "start='+1h' priority='100'"));
  const queue::JobId id = submit(guaranteed("a", "+2.5h"));
  time_.run_for(2.5h);
  EXPECT_EQ(outcome_of(id), "done");
}

TEST_F(AdmissionControl, ARepeatedSubmissionIsNotCheckedAgainstItself) {
  const queue::JobId id = submit(guaranteed("a", "+2.5h"), "ann", "key");
  EXPECT_EQ(submit(guaranteed("a", "+2.5h"), "ann", "key"), id);
}

}  // namespace
}  // namespace blomers::service
