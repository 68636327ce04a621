// The owner's work and the guests' for bench/owner/run. Both turn the same loop.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/file.hpp"

namespace blomers {
namespace {

/// About 0.1 ms of arithmetic.
void turn() {
  volatile std::uint64_t state = 1;
  for (int step = 0; step < 50'000; ++step) state = state * 6364136223846793005U + 1;
}

double turns_a_second(Seconds span, int threads) {
  std::atomic<std::int64_t> turns = 0;
  const Instant begun = system_clock().monotonic();
  std::vector<std::jthread> workers(threads);
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (; system_clock().monotonic() < begun + span; ++turns) turn();
    });
  }
  workers.clear();
  return static_cast<double>(turns) / (system_clock().monotonic() - begun).count();
}

/// As an interactive program: it sleeps, and does a little work when it wakes.
Seconds wake_up_delay_p99(Seconds span) {
  constexpr Seconds nap{0.0053};  // not in step with the kernel's tick
  std::vector<Seconds> delays;
  for (const Instant end = system_clock().monotonic() + span; system_clock().monotonic() < end; turn()) {
    const Instant due = system_clock().monotonic() + nap;
    std::this_thread::sleep_for(nap);
    delays.push_back(system_clock().monotonic() - due);
  }
  std::ranges::sort(delays);
  return delays.at(delays.size() * 99 / 100);
}

/// Counts its turns in the file, until that is deleted.
void work_as_guest(const char* path) {
  const FileDescriptor file(::open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (::ftruncate(file.get(), sizeof(std::int64_t)) != 0) throw_errno(path);
  void* const memory =
      ::mmap(nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) throw_errno(path);
  const std::atomic_ref turns(*static_cast<std::int64_t*>(memory));
  while (++turns % 100 != 0 || ::access(path, F_OK) == 0) turn();
}

}  // namespace
}  // namespace blomers

int main(int argc, char** argv) try {
  using namespace blomers;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "work") {
    fmt::print("{:.1f}\n", turns_a_second(Seconds{std::stod(words[1])}, std::stoi(words[2])));
  } else if (words.size() == 2 && words[0] == "wake") {
    fmt::print("{:.3f}\n", wake_up_delay_p99(Seconds{std::stod(words[1])}).count() * 1000);
  } else if (words.size() == 2 && words[0] == "guest") {
    work_as_guest(argv[2]);
  } else {
    throw InputError("give work SECONDS THREADS, wake SECONDS or guest FILE");
  }
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 2;
}
