// The scheduler at scale. bench/service/run calls this in a network namespace.
#include <fmt/core.h>

#include <span>

#include "bench/service/measures.hpp"
#include "core/text.hpp"
#include "wire/server.hpp"

int main(int argc, char** argv) try {
  using namespace blomers;
  const std::span<char*> words(argv, argc);
  const std::string_view part = argc > 1 ? words[1] : "";
  const auto count_or = [&](int usual) {
    return argc > 2 ? parse_number<int>(words[2]).value_or(usual) : usual;
  };
  wire::raise_descriptor_limit();
  if (part == "real") {
    bench::measure_real_agents(count_or(115));
  } else if (part == "simulated") {
    bench::measure_simulated_agents(count_or(5000));
  } else if (part == "submissions") {
    bench::measure_submissions(count_or(5000));
  } else if (part == "standby") {
    bench::measure_standby(count_or(5000));
  } else {
    fmt::print(stderr, "usage: bench-service real|simulated|submissions|standby [COUNT]\n");
    return 2;
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "bench-service: {}\n", error.what());
  return 1;
}
