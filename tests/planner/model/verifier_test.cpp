#include "planner/verifier/verifier.hpp"

#include <gmock/gmock.h>

#include <functional>

namespace blomers::verifier {
namespace {

using model::Plan;
using model::Problem;
using FaultKind = Fault::Kind;

/// Task 0 runs already; 1 follows it with data; 2 holds two nodes and a licence; 3 has a range of cores.
struct Sample {
  Problem problem{.nodes = {{{{0, {4, 8}}}, 1, 0}, {{{0, {4, 8}}}, 2, 1}, {{{0, {4, 8}}}, 1, 1}},
                  .pool_capacity = {{0, {1}}},
                  .site_count = 2,
                  .links = {{}, {10}, {10}, {}},
                  .node_sets = {{{0, 1}}},
                  .shapes = {{0, {1, 5}}, {0, {1}, {1}, 2}, {0, {1}, {1}, 1, 3, 0.5}},
                  .gates = {{{0}, {30}}},
                  .tasks = {{0, 0, 10}, {0, 0, 10, model::none, {0}}, {0, 1, 10}, {0, 2, 8}},
                  .jobs = {{.release = 1}},
                  .running = {{0, {0}, -5, 5, 1}}};
  Plan plan{
      {{0, model::none, -5, 5, 1}, {1, model::none, 8, 13, 1}, {1, 0, 1, 11, 1}, {0, model::none, 11, 17, 2}},
      {0},
      17,
      17};

  void move(int task, double start) {
    model::Placement& place = plan.placements[task];
    place = {place.node, place.others, start, start + place.end - place.start, place.cores};
  }
};

TEST(Verifier, AcceptsAValidPlanAndAnOverloadThatIsAlreadyRunning) {
  Sample sample;
  EXPECT_TRUE(verify(sample.problem, sample.plan).empty());
  sample.problem.nodes[0].capacity = {{0, {0, 0}}, {1, {4, 8}}};
  EXPECT_TRUE(verify(sample.problem, sample.plan).empty());
}

TEST(Verifier, CatchesEachKindOfFault) {
  const std::vector<std::pair<FaultKind, std::function<void(Sample&)>>> faults{
      {FaultKind::malformed, [](Sample& s) { s.plan.placements.pop_back(); }},
      {FaultKind::malformed, [](Sample& s) { s.plan.placements[1].node = 3; }},
      {FaultKind::malformed, [](Sample& s) { s.plan.other_nodes.clear(); }},
      {FaultKind::malformed, [](Sample& s) { s.move(1, model::never); }},
      {FaultKind::unplaced, [](Sample& s) { s.plan.placements[1] = {}; }},
      {FaultKind::node, [](Sample& s) { s.plan.placements[3].node = 2; }},
      {FaultKind::node, [](Sample& s) { s.plan.placements[2].node = 0; }},
      {FaultKind::cores, [](Sample& s) { s.plan.placements[3].cores = 4; }},
      {FaultKind::duration, [](Sample& s) { s.plan.placements[3].cores = 3; }},
      {FaultKind::duration, [](Sample& s) { s.plan.placements[2].end = 6; }},
      {FaultKind::release, [](Sample& s) { s.move(2, 0.99); }},
      {FaultKind::precedence, [](Sample& s) { s.move(1, 4.99); }},
      {FaultKind::transfer, [](Sample& s) { s.move(1, 7.99); }},
      {FaultKind::transfer,
       [](Sample& s) {
         s.problem.gates[0] = {std::vector(9, 0), std::vector(9, 31.0)};
       }},
      {FaultKind::capacity, [](Sample& s) { s.problem.nodes[1].capacity[0].amounts[0] = 1; }},
      {FaultKind::capacity,
       [](Sample& s) {
         s.problem.shapes[1].demand = {1, 4};
         s.problem.nodes[1].capacity[0].amounts[1] = 9;
       }},
      {FaultKind::capacity,
       [](Sample& s) {
         s.problem.nodes[0].capacity.push_back({16.9, {0}});
       }},
      {FaultKind::pool_capacity, [](Sample& s) { s.move(2, 1.01); }},
      {FaultKind::moved, [](Sample& s) { s.move(0, -6); }},
      {FaultKind::makespan, [](Sample& s) { s.plan.makespan = 18; }},
      {FaultKind::bound, [](Sample& s) { s.plan.lower_bound = 17.01; }}};
  for (std::size_t row = 0; row < faults.size(); ++row) {
    Sample sample;
    faults[row].second(sample);
    EXPECT_THAT(verify(sample.problem, sample.plan),
                testing::ElementsAre(testing::Field(&Fault::kind, faults[row].first)))
        << "row " << row;
  }
}

}  // namespace
}  // namespace blomers::verifier
