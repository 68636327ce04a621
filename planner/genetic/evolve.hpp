// Runs the memetic algorithm on an island for each thread, and gives the best individual.
#pragma once

#include <future>
#include <type_traits>

#include "planner/genetic/island.hpp"

namespace blomers::planner {

/// `make_breeder()` is called once on each island's thread. The calling thread is the first island.
template <class MakeBreeder, Breeder B = std::invoke_result_t<MakeBreeder>>
Individual<B> evolve(const MakeBreeder& make_breeder, const Breeding& breeding, const model::Request& request,
                     const Parts& parts, std::type_identity_t<Delivery<B>> delivery = {}) {
  SharedState<B> shared(std::max(request.threads, 1), std::move(delivery));
  const auto abort = [&] {
    shared.end_at(-1);
    for (std::size_t number = 0; number < shared.size(); ++number) shared.strait_from(number).close();
  };
  const auto run_island = [&](std::size_t number, Random random) {
    try {
      B breeder = make_breeder();
      Island<B>(number, breeder, breeding, request, parts, shared, random).evolve();
    } catch (...) {
      abort();
      throw;
    }
    shared.strait_from(number).close();
    shared.strait_to(number).abandon();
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
