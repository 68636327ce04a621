// Slurm's ways to write counts, durations, sizes, times and signals. A parser throws an InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/clock.hpp"

namespace blomers::slurm {

/// From 1 to a million.
int parse_count(std::string_view text);

/// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes. Nothing for 0 and "unlimited".
std::optional<Seconds> parse_time_limit(std::string_view text);

/// MiB, or with K, M, G or T, all in powers of 1024. Rounded up to MiB.
Bytes parse_memory(std::string_view text);

/// A time of day alone means the next such time for a start, and today's for a query.
enum class Tense { future, past };
/// "now+1hour", "16:00", "4pm", "noon", "tomorrow", "2027-01-31T18:00", "01/31/27" and their like.
Timestamp parse_moment(std::string_view text, Timestamp now, Tense tense = Tense::future);

/// "USR1", "SIGUSR1" or "10".
int parse_signal(std::string_view text);

/// The value of --signal, such as "B:USR1@60".
struct EndSignal {
  int number = 0;
  Seconds before{60};
  bool batch_shell = false;  ///< or else it goes to the tasks of srun

  /// From the job's start.
  Seconds delay(Seconds time_limit) const;
};
EndSignal parse_end_signal(std::string_view text);

std::string short_duration(Seconds span);  ///< "0:07", "1:30:00", "1-02:00:00"
std::string long_duration(Seconds span);   ///< "00:00:07", "1-02:00:00"
std::string memory_text(Bytes size);       ///< "0", "1500M", "4G"
std::string moment_text(Timestamp time);   ///< "2027-01-31T18:00:00", in the machine's zone

}  // namespace blomers::slurm
