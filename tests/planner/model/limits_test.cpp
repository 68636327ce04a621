// GPUs, quotas, limits on running tasks and drains, from files to a verified plan.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/random.hpp"
#include "planner/formats/times.hpp"
#include "planner/model/gpu_supply.hpp"
#include "tests/planner/model/scene.hpp"

namespace blomers::model {
namespace {

using testing::HasSubstr;

std::string job_of(const std::string& task, const std::string& fields = "name='j'") {
  return fmt::format("<job {}><task name='t' estimate='10s' {}/></job>", fields, task);
}

double makespan_of(const std::string& jobs, const std::string& pool) {
  const PlanRecord plan = Scene(jobs, pool).plan();
  return plan.unplaced.empty() ? plan.makespan : never;
}

std::string node_with(const std::string& gpus, const std::string& name = "n") {
  return fmt::format("<node name='{}' cores='16' memory='64GiB'>{}</node>", name, gpus);
}

/// The most that the tasks for which `weight` is above 0 hold at any moment.
double peak_of(const PlanRecord& plan, const std::function<double(const PlacedTask&)>& weight) {
  std::map<double, double> changes;
  for (const PlacedTask& task : plan.placements) {
    changes[task.start + 1e-5] += weight(task);
    changes[task.end] -= weight(task);
  }
  double held = 0;
  double peak = 0;
  for (const auto& [time, change] : changes) peak = std::max(peak, held += change);
  return peak;
}

TEST(GpuNeeds, AreOneNeedHoweverTheyAreWrittenAndSurviveBeingStored) {
  const Job short_form = Scene(job_of("gpus='2' gpu-memory='8GiB' gpu-model='A100, RTX 4090' max-running='3'",
                                      "name='j' max-running='4'"),
                               "")
                             .jobs[0];
  EXPECT_EQ(gpu_need(short_form.tasks[0])->gpu, (GpuFilter{gibibytes(8), {"A100", "RTX 4090"}}));
  EXPECT_EQ(formats::job_from_json(formats::job_to_json(short_form)), short_form);
  EXPECT_EQ(
      Scene(job_of("gpus='2'"), "").jobs,
      Scene("<job name='j'><task name='t' estimate='10s'><needs resource='gpu' amount='2'/></task></job>", "")
          .jobs);
  for (const char* bad : {"gpu-shared='true'", "gpus='0' gpu-model='A'", "gpus='-1'", "max-running='0'"})
    EXPECT_THROW(Scene(job_of(bad), ""), InputError) << bad;
}

TEST(GpuNeeds, ChooseNodesByMemoryAndByWholeWordsOfTheModel) {
  const std::string pool = node_with("<gpu model='NVIDIA A10' memory='24GiB'/>", "small") +
                           node_with("<gpu model='NVIDIA A100-SXM4-80GB' memory='80GiB'/>", "large") +
                           node_with("<resource name='gpu'/>", "unknown");
  EXPECT_EQ(Scene(job_of("gpu-model='a10'"), pool).plan().placements.at(0).node, "small");
  EXPECT_EQ(makespan_of(job_of("count='3' gpu-model='a10'"), pool), 30);
  EXPECT_EQ(makespan_of(job_of("count='3' gpu-memory='25GiB'"), pool), 30);
  EXPECT_EQ(makespan_of(job_of("count='3' gpus='1'"), pool), 10);
  EXPECT_THAT(Scene(job_of("gpu-model='H100' gpu-memory='1GiB'"), pool).explanation(),
              HasSubstr("needs 1 GPU of model H100 with 1 GiB free, but 3 nodes"));
  EXPECT_THAT(Scene(job_of("gpu-memory='1TiB'"), pool).explanation(),
              HasSubstr("help: add a node with 1 GPU"));
}

TEST(GpuNeeds, CountOnlyTheGpusOfAMixedNodeThatSuit) {
  const std::string pool = node_with("<gpu memory='8GiB' count='3'/><gpu memory='48GiB'/>");
  EXPECT_EQ(
      makespan_of(job_of("count='2' gpu-memory='40GiB'") + job_of("count='6' gpus='1'", "name='k'"), pool),
      20);
  EXPECT_EQ(makespan_of(job_of("count='3' gpu-memory='40GiB'"), pool), 30);
  EXPECT_EQ(makespan_of(job_of("gpus='2' gpu-memory='40GiB'"), pool), never);
}

TEST(GpuNeeds, ShareByMemoryButNeverWithOneThatWantsAWholeGpu) {
  const auto sharing = [](int count, int size, const char* name = "j") {
    return job_of(fmt::format("count='{}' gpu-memory='{}GiB' gpu-shared='true'", count, size),
                  fmt::format("name='{}'", name));
  };
  const std::string one = node_with("<gpu memory='24GiB'/>");
  const std::string two = node_with("<gpu memory='24GiB' count='2'/>");
  EXPECT_EQ(makespan_of(sharing(3, 8), one), 10);
  EXPECT_EQ(makespan_of(sharing(4, 8), one), 20);
  EXPECT_EQ(makespan_of(sharing(1, 16) + sharing(2, 4, "k"), one), 10);
  EXPECT_EQ(makespan_of(sharing(3, 15), two), 20);
  EXPECT_EQ(makespan_of(sharing(13, 8), one + node_with("<gpu memory='80GiB'/>", "large")), 10);
  EXPECT_EQ(makespan_of(sharing(1, 1) + job_of("gpus='1'", "name='k'"), one), 20);
  EXPECT_EQ(makespan_of(sharing(3, 8) + job_of("gpus='1'", "name='k'"), two), 10);
  EXPECT_THAT(Scene(sharing(3, 12), one).explanation(), HasSubstr("for 0.5 of \"gpu\" on node n"));
}

TEST(DeclaredGpus, KeepWhatWasMeasuredOfThem) {
  const auto laid_over = [](const std::string& elements, std::vector<Gpu> measured) {
    Pool pool{{{.name = "n", .gpus = std::move(measured)}}};
    lay_over(formats::read_pool("<pool>" + node_with(elements) + "</pool>", "pool"), pool);
    std::string text;
    for (const Gpu& gpu : pool.nodes[0].gpus) text += gpu.id + gpu.model + ' ';
    return text + std::to_string(suitable_gpus(pool.nodes[0], {}));
  };
  const std::vector<Gpu> two{{"0", "nvidia", "A"}, {.id = "1", .model = "B", .state = Gpu::State::busy}};
  const std::vector<Gpu> integrated{
      {.id = "0", .vendor = "intel", .model = "I", .state = Gpu::State::integrated}};
  EXPECT_EQ(laid_over("<resource name='gpu' amount='2'/>", {}), "0 1 2");
  EXPECT_EQ(laid_over("<resource name='gpu' amount='1'/>", two), "0A 1");
  EXPECT_EQ(laid_over("<resource name='gpu' amount='4'/>", two), "0A 1B 1");
  EXPECT_EQ(laid_over("<resource name='gpu' amount='0'/>", two), "0");
  EXPECT_EQ(laid_over("<resource name='gpu' amount='100'/>", two), "100");
  EXPECT_EQ(laid_over("<gpu id='1' model='C'/>", two), "1C 0");
  EXPECT_EQ(laid_over("<gpu/><gpu id='0'/>", {}), "1 0 2");
  EXPECT_EQ(laid_over("", integrated), "0I 0");
  EXPECT_EQ(laid_over("<resource name='gpu'/>", integrated), "0 1");
  EXPECT_EQ(laid_over("<gpu vendor='intel'/>", integrated), "0I 1");
  for (const char* bad :
       {"<gpu id='0,1'/>", "<gpu id='0' count='2'/>", "<gpu id='0'/><gpu id='0'/>", "<gpu count='64'/><gpu/>",
        "<gpu/><resource name='gpu'/>", "<gpu vendor='amd'/><gpu vendor='intel'/>"})
    EXPECT_THROW(laid_over(bad, {}), InputError) << bad;
}

TEST(Quotas, HoldEachUserAndEachGroup) {
  const std::string node = node_with("<gpu memory='24GiB' count='4'/>");
  const auto by = [](const char* user, const std::string& task) {
    return job_of("count='4' " + task, fmt::format("name='{0}' user='{0}'", user));
  };
  const std::string both = by("ada", "") + by("bob", "");
  EXPECT_EQ(makespan_of(both, node + "<quota user='*' cores='2'/>"), 20);
  EXPECT_EQ(makespan_of(both, node + "<quota group='lab' members='ada bob' cores='2'/>"), 40);
  EXPECT_EQ(makespan_of(by("ada", ""), node + "<quota user='*' cores='1'/><quota user='ada'/>"), 10);
  EXPECT_EQ(makespan_of(by("ada", "memory='4GiB'"), node + "<quota user='ada' memory='9GiB'/>"), 20);
  EXPECT_EQ(makespan_of(by("ada", "gpus='1'"), node + "<quota user='ada' gpus='1'/>"), 40);
  EXPECT_EQ(
      makespan_of(by("ada", "gpu-memory='12GiB' gpu-shared='true'"), node + "<quota user='ada' gpus='1'/>"),
      20);
  EXPECT_EQ(makespan_of(by("ada", "nodes='2'"), node + node_with("", "m") + "<quota user='ada' cores='3'/>"),
            40);
  EXPECT_EQ(makespan_of(job_of("cores='1-16'"), node + "<quota user='*' cores='4'/>"), 2.5);
  for (const char* bad : {"<quota cores='1'/>", "<quota user='a' group='b'/>",
                          "<quota user='a' members='b'/>", "<quota user='a'/><quota user='a'/>"})
    EXPECT_THROW(Scene(both, bad), InputError) << bad;
}

TEST(Quotas, AreNamedByExplain) {
  const std::string pool = node_with("") + "<quota group='lab' members='ada' cores='2'/>";
  EXPECT_THAT(
      Scene(job_of("count='4'", "name='j' user='ada'"), pool).explanation(),
      HasSubstr(
          "waits 10s for the quota of the group lab, which allows 2 cores at once: 2 tasks of its own job"));
  const Scene too_wide(job_of("cores='3'", "name='j' user='ada'"), pool);
  EXPECT_THAT(too_wide.explanation(),
              HasSubstr("needs 3 cores, but the quota of the group lab allows 2 cores"));
  EXPECT_EQ(too_wide.finding("quota").at("available"), 2);
  EXPECT_EQ(Scene(job_of("count='4' max-running='3'"), pool).finding("max_running").at("limit"), 3);
}

TEST(Quotas, ThatCannotBindLeaveNoTraceInTheProblem) {
  const auto binds = [](const std::string& task, const std::string& quota) {
    return !Scene(job_of(task), node_with("") + quota).named().problem.pool_capacity.empty();
  };
  EXPECT_FALSE(binds("count='100' memory='1GiB'", "<quota user='*' cores='16' memory='16GiB' gpus='0'/>"));
  EXPECT_FALSE(binds("count='4'", "<quota user='*' cores='4'/>"));
  EXPECT_FALSE(binds("count='100' cores='4' max-running='4'", ""));
  EXPECT_TRUE(binds("count='100' cores='4' max-running='3'", ""));
}

TEST(Quotas, AreKeptByTheVerifier) {
  const std::string job = job_of("count='4'");
  const Plan free = planner::plan(Scene(job, node_with("")).named().problem, {.generations = 1});
  const std::vector<verifier::Fault> faults =
      verifier::verify(Scene(job, node_with("") + "<quota user='*' cores='3'/>").named().problem, free);
  EXPECT_EQ(faults.at(0).kind, verifier::Fault::Kind::pool_capacity);
}

TEST(RunningLimits, HoldAJobATaskAndACategory) {
  const auto two_tasks = [](const char* job, const char* first, const char* second) {
    return makespan_of(fmt::format("<job name='j' {}><task name='a' count='4' estimate='10s' {}/>"
                                   "<task name='b' count='4' estimate='10s' {}/></job>",
                                   job, first, second),
                       node_with(""));
  };
  EXPECT_EQ(two_tasks("max-running='2'", "", ""), 40);
  EXPECT_EQ(two_tasks("", "max-running='2'", "max-running='2'"), 20);
  EXPECT_EQ(two_tasks("", "category='c' max-running='2'", "category='c'"), 40);
}

/// So many that most become precedence, with work that is running and already past its limit.
TEST(RunningLimits, HoldForManyJobsAndUsersAtOnce) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Random random(seed);
    std::string jobs;
    for (int job = 0; job < 100; ++job) {
      jobs += fmt::format(
          "<job name='{}' user='u{}' priority='{}' max-running='2'><task name='a' count='5' cores='{}' "
          "estimate='{}s'/>"
          "<task name='b' after='a' count='3' estimate='7s'/></job>",
          job, job % 50, random.between(0, 3), random.between(1, 3), random.between(5, 20));
    }
    Scene scene(jobs, "<node name='n' cores='1000'/><quota user='*' cores='4'/>");
    scene.jobs.back().id = 1;
    for (const char* copy : {"a[0]", "a[1]", "a[2]"}) {
      scene.situation.jobs[1][copy] = {TaskProgress::State::running,
                                       {"n"},
                                       scene.jobs.back().tasks[0].cores,
                                       monday_noon,
                                       monday_noon + Seconds{random.between(5, 20)}};
    }
    EXPECT_LE(scene.named().problem.pool_capacity.at(0).amounts.size(), 32);
    const PlanRecord plan = scene.plan();
    ASSERT_EQ(plan.placements.size(), 800);
    for (int job = 0; job < 99; ++job) {
      const std::string name = std::to_string(job);
      const std::string other = std::to_string((job + 50) % 100);
      EXPECT_LE(peak_of(plan, [&](const PlacedTask& task) { return task.job == name ? 1 : 0; }), 2);
      if (other == "99") continue;
      EXPECT_LE(peak_of(plan,
                        [&](const PlacedTask& task) {
                          return task.job == name || task.job == other ? task.cores : 0;
                        }),
                4);
    }
    for (const PlacedTask& task : plan.placements) {
      const auto is_beside = [&](const PlacedTask& other) {
        return other.job == "99" && other.start <= task.start && other.end > task.start + 1e-5;
      };
      if (task.job == "99" && !task.running) {
        EXPECT_LE(std::ranges::count_if(plan.placements, is_beside), 2);
      }
    }
  }
}

TEST(RunningLimits, AsPrecedenceStillLetAUsersJobsRunSideBySide) {
  std::string jobs;
  for (int job = 0; job < 120; ++job)
    jobs += job_of("count='4'", fmt::format("name='{}' user='u{}' max-running='1'", job, job / 3));
  // Twelve tasks of 10 s on two cores take 60 s at best.
  EXPECT_LE(makespan_of(jobs, "<node name='n' cores='1000'/><quota user='*' cores='2'/>"), 80);
}

TEST(Drains, ArePlannedAround) {
  Scene scene("<job name='j'><task name='short' estimate='10s'/><task name='long' estimate='60s'/></job>",
              "<node name='n'/>");
  scene.pool.nodes[0].drains = {{monday_noon + Seconds{30}, monday_noon + Seconds{100}, "new disks"},
                                {monday_noon + Seconds{90}, monday_noon + Seconds{200}}};
  EXPECT_EQ(scene.plan().placements.at(0).start, 0);
  EXPECT_EQ(scene.plan().placements.at(1).start, 200);
  EXPECT_THAT(scene.explanation(),
              testing::AllOf(HasSubstr("node n is drained from"), HasSubstr("(new disks)")));
  scene.pool.nodes[0].drains = {{monday_noon + Seconds{30}, std::nullopt, "retired"}};
  EXPECT_EQ(scene.plan().unplaced.at(0).task, "long");
  EXPECT_THAT(scene.explanation(), HasSubstr("(retired)"));
}

TEST(Drains, MayBeginAtATimeOfDay) {
  for (const char* text : {"02:00", "2:00", "23:59:30"}) {
    const Timestamp moment = formats::parse_time_or_time_of_day(text, monday_noon);
    EXPECT_THAT(format_local_time(moment), HasSubstr(text));
    EXPECT_TRUE(moment > monday_noon && moment <= monday_noon + std::chrono::hours{24});
  }
  EXPECT_THROW(formats::parse_time_or_time_of_day("25:00", monday_noon), InputError);
}

}  // namespace
}  // namespace blomers::model
