#include "core/process/system.hpp"

#include <Poco/Environment.h>
#include <Poco/Exception.h>
#include <Poco/Pipe.h>
#include <Poco/Process.h>
#include <fmt/format.h>
#include <poll.h>
#include <sysexits.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "core/clock.hpp"
#include "core/error.hpp"

namespace blomers {
namespace {

/// Empties both pipes, and keeps what comes from `output`. False if a limit is passed before it ends.
bool read_output(Poco::Pipe& output, Poco::Pipe& errors, Instant deadline, Bytes limit, std::string& text) {
  std::array<pollfd, 2> pipes{{{output.readHandle(), POLLIN}, {errors.readHandle(), POLLIN}}};
  std::array<char, 4096> piece{};
  while (system_clock().monotonic() < deadline && std::cmp_less(text.size(), limit.count)) {
    if (::poll(pipes.data(), pipes.size(), 100) <= 0) continue;
    if (pipes[1].revents != 0 && errors.readBytes(piece.data(), sizeof piece) == 0) pipes[1].fd = -1;
    if (pipes[0].revents == 0) continue;
    const int count = output.readBytes(piece.data(), sizeof piece);
    if (count == 0) return true;
    text.append(piece.data(), count);
  }
  return false;
}

}  // namespace

std::string host_name() {
  const std::string name = Poco::Environment::nodeName();
  return name.empty() ? "localhost" : name;
}

std::string random_token(std::size_t bytes) {
  std::vector<unsigned char> entropy(bytes);
  if (::getentropy(entropy.data(), entropy.size()) != 0) throw_errno("cannot get random bytes");
  return fmt::format("{:02x}", fmt::join(entropy, ""));
}

ProgramResult run_program(const std::string& program, const std::vector<std::string>& arguments,
                          Seconds time_limit, Bytes output_limit) try {
  Poco::Pipe output;
  Poco::Pipe errors;
  const Poco::ProcessHandle child = Poco::Process::launch(program, arguments, nullptr, &output, &errors);
  ProgramResult result;
  const Instant deadline = system_clock().monotonic() + time_limit;
  const bool complete = read_output(output, errors, deadline, output_limit, result.output);
  if (!complete) Poco::Process::kill(child.id());
  const int status = child.wait();
  if (complete && status == 0) result.status = ProgramResult::Status::succeeded;
  // Poco's child exits with this status when exec fails.
  if (status == EX_OSFILE) result.status = ProgramResult::Status::not_installed;
  return result;
} catch (const Poco::Exception& failure) {
  throw Error(fmt::format("cannot run {}: {}", program, failure.displayText()));
}

}  // namespace blomers
