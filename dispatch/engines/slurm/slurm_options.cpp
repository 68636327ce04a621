#include "dispatch/engines/slurm/slurm_options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

constexpr auto reserved_names = std::to_array<std::string_view>(
    {"array", "chdir", "clusters", "cpus-per-task", "help", "job-name", "nodefile", "nodelist", "nodes",
     "output", "requeue", "test-only", "usage", "version", "wait", "wrap"});

/// Of the options that we need to know.
constexpr auto variable_names =
    std::to_array<std::pair<std::string_view, const char*>>({{"account", "SBATCH_ACCOUNT"},
                                                             {"mem", "SBATCH_MEM_PER_NODE"},
                                                             {"mem-per-cpu", "SBATCH_MEM_PER_CPU"},
                                                             {"mem-per-gpu", "SBATCH_MEM_PER_GPU"},
                                                             {"partition", "SBATCH_PARTITION"},
                                                             {"qos", "SBATCH_QOS"},
                                                             {"time", "SBATCH_TIMELIMIT"}});

}  // namespace

SlurmOptions::SlurmOptions(const SlurmSettings& settings) {
  for (const std::string& word : settings.others) add(word);
  if (!settings.account.empty()) options_.push_back({"account", settings.account});
  if (!settings.qos.empty()) options_.push_back({"qos", settings.qos});
  if (!settings.partition.empty()) options_.push_back({"partition", settings.partition});
}

void SlurmOptions::add(std::string_view word) {
  const std::size_t sign = word.find('=');
  const std::string_view flag = word.substr(0, sign);
  if (flag.size() < 3 || !flag.starts_with("--") || flag.find(' ') != std::string_view::npos)
    throw InputError("--slurm-option: " + in_quotes(word) +
                     " is not one long option of sbatch, such as --constraint=avx2");
  Option option{std::string(flag.substr(2))};
  if (std::ranges::find(reserved_names, option.name) != reserved_names.end())
    throw InputError("--slurm-option: " + in_quotes(flag) +
                     " cannot be given, because blomers must place and follow each batch job");
  if (sign != std::string_view::npos) option.value = word.substr(sign + 1);
  options_.push_back(std::move(option));
}

std::string SlurmOptions::value(std::string_view name) const {
  const auto last =
      std::find_if(options_.rbegin(), options_.rend(), [&](const Option& each) { return each.name == name; });
  if (last != options_.rend()) return last->value.value_or("");
  for (const auto& [option, variable] : variable_names) {
    if (const char* text = option == name ? std::getenv(variable) : nullptr) return text;
  }
  return "";
}

}  // namespace blomers::dispatch
