// The checks that agents, schedulers and users have in common. Each adds its findings.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "cli/doctor/findings.hpp"
#include "wire/access/membership.hpp"
#include "wire/client.hpp"

namespace blomers::doctor {

/// A service that has accepted a connection answers the doctor's small questions well within this.
constexpr Seconds answer_timeout{10};

/// How to fix the `cause` for which `service` ("blomers-agent") cannot be reached at `endpoint`.
std::string remedy_for(std::string_view cause, std::string_view service, const wire::Endpoint& endpoint);

/// Runs `questions` on a connection to `service`. False, with a fault, if it is not reached or fails.
bool with_connection(Findings& findings, std::string_view service, const wire::Target& target,
                     const std::function<void(wire::Client&)>& check);

/// Whether the file system of a state `folder` can take more.
void check_disk(Findings& findings, const std::filesystem::path& folder);

/// False if the certificate is of no use now.
bool check_certificate(Findings& findings, const wire::Membership& membership);

/// How far one clock is ahead of another.
struct Skew {
  Seconds ahead{0};
  Seconds uncertainty{0};  ///< either way, from the time that the question took

  friend Skew operator-(Skew a, Skew b) { return {a.ahead - b.ahead, a.uncertainty + b.uncertainty}; }
};

/// That of the clock behind `ask` against ours. Nothing if the answer has no member "time".
std::optional<Skew> measure_skew(const Clock& clock, const std::function<Json()>& ask);

/// Adds a fault, and gives false, if the clock `whose` is surely too far from `other`, as in "its clock"
/// and "the scheduler's".
bool check_skew(Findings& findings, Skew skew, std::string_view whose, std::string_view other);

/// Compares this machine's clock with the scheduler's, and gives the skew of that.
Skew check_scheduler_clock(Findings& findings, wire::Client& scheduler);

}  // namespace blomers::doctor
