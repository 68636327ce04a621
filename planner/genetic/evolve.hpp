// The island model: runs the memetic algorithm on one island per thread, and returns the best individual.
#pragma once

#include <future>
#include <type_traits>

#include "planner/genetic/island.hpp"

namespace blomers::planner {

/// `make_operators()` is called once on each island's thread. The calling thread is the first island.
template <class MakeOperators, GeneticOperators Operators = std::invoke_result_t<MakeOperators>>
Individual<Operators> evolve(const MakeOperators& make_operators, const GeneticParameters& parameters,
                             const model::Request& request, const Parts& parts,
                             std::type_identity_t<OnImprovement<Operators>> on_improvement = {}) {
  SharedState<Operators> shared(std::max(request.threads, 1), std::move(on_improvement));
  if (request.state != nullptr) request.state->islands.resize(shared.size());
  const auto abort = [&] {
    shared.end_at(-1);
    for (std::size_t number = 0; number < shared.size(); ++number) shared.outbox(number).close();
  };
  const auto run_island = [&](std::size_t number, Random random) {
    try {
      Operators operators = make_operators();
      Island<Operators>(number, operators, parameters, request, parts, shared, random).evolve();
    } catch (...) {
      abort();
      throw;
    }
    shared.outbox(number).close();
    shared.inbox(number).abandon();
  };

  Random random(request.seed);
  const Random first = random.fork();
  std::vector<std::future<void>> others;
  try {
    for (std::size_t number = 1; number < shared.size(); ++number) {
      others.push_back(std::async(std::launch::async, run_island, number, random.fork()));
    }
  } catch (...) {
    abort();
    throw;
  }
  run_island(0, first);
  for (auto& island : others) island.get();
  return shared.take_best();
}

}  // namespace blomers::planner
