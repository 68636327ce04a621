#include "planner/slurm/options.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <mutex>

#include "core/text.hpp"

namespace blomers::slurm {
namespace {

/// getopt_long gives this plus an option's position, unless the option has a letter.
constexpr int first_long_code = 256;

constexpr std::string_view allocation_options =
    "A,account= acctg-freq= bb= bbf= b,begin= D,chdir= cluster-constraint= M,clusters= cluster= comment= "
    "C,constraint= container= contiguous S,core-spec= cores-per-socket= cpu-freq= cpus-per-gpu= "
    "c,cpus-per-task= deadline= delay-boot= d,dependency= m,distribution= e,error= x,exclude= exclusive? "
    "export= B,extra-node-info= gid= gpu-bind= gpu-freq= G,gpus= gpus-per-node= gpus-per-socket= "
    "gpus-per-task= gres= gres-flags= h,help hint= H,hold i,input= J,job-name= L,licenses= mail-type= "
    "mail-user= mcs-label= mem= mem-bind= mem-per-cpu= mem-per-gpu= mincpus= network= nice? k,no-kill? "
    "F,nodefile= w,nodelist= N,nodes= n,ntasks= ntasks-per-core= ntasks-per-gpu= ntasks-per-node= "
    "tasks-per-node= ntasks-per-socket= open-mode= o,output= O,overcommit s,oversubscribe p,partition= "
    "power= "
    "prefer= priority= profile= propagate? q,qos= Q,quiet reboot reservation= signal= sockets-per-node= "
    "spread-job switches= test-only thread-spec= threads-per-core= t,time= time-min= tmp= uid= usage "
    "use-min-nodes v,verbose V,version wckey= ";

struct KnownOption {
  std::string name;
  int argument = no_argument;
  int code = 0;
};

std::vector<KnownOption> known_options(std::string_view list) {
  std::vector<KnownOption> known;
  for (std::string_view entry : split(list)) {
    KnownOption& option = known.emplace_back();
    option.code = first_long_code + static_cast<int>(known.size());
    if (entry.size() > 1 && entry[1] == ',') {
      option.code = static_cast<unsigned char>(entry[0]);
      entry.remove_prefix(2);
    }
    if (entry.ends_with('=')) option.argument = required_argument;
    if (entry.ends_with('?')) option.argument = optional_argument;
    option.name = entry.substr(0, entry.find_first_of("=?"));
  }
  return known;
}

/// getopt's own words for what it has just refused.
std::string getopt_complaint(const std::vector<KnownOption>& known, int result, std::string_view word) {
  if (const auto named = std::ranges::find(known, optopt, &KnownOption::code); named != known.end()) {
    return fmt::format("option '--{}' {} an argument", named->name,
                       result == ':' ? "requires" : "doesn't allow");
  }
  if (optopt != 0)
    return fmt::format("invalid option -- '{}'", printable(std::string(1, static_cast<char>(optopt))));
  const std::string_view start = word.substr(2, word.find('=') - 2);
  std::string possible;
  std::vector<std::string_view> names;
  for (const KnownOption& option : known) {
    if (option.name.starts_with(start)) possible += fmt::format(" '--{}'", option.name);
    names.emplace_back(option.name);
  }
  if (possible.empty())
    return fmt::format("unrecognized option '{}'{}", printable(word), did_you_mean(start, names));
  return fmt::format("option '{}' is ambiguous; possibilities:{}", printable(word), possible);
}

InputError error_at(const Location& where, const std::string& cause) {
  return where.file.empty() ? InputError(cause) : InputError(where, cause);
}

std::string as_typed(const Options::Given& given) {
  return printable("--" + given.name + (given.value.empty() ? "" : "=") + given.value);
}

}  // namespace

Words Options::parse(std::span<const std::string> words, Operands operands, const Location& where) {
  const std::vector<KnownOption> known = known_options(known_);
  std::string letters = operands == Operands::end_options ? "+:" : ":";
  std::vector<option> table;
  for (const auto& [name, argument, code] : known) {
    table.push_back({name.c_str(), argument, nullptr, code});
    if (code < first_long_code) letters.append(1, static_cast<char>(code)).append(argument, ':');
  }
  table.push_back({});
  std::vector<char*> pointers{const_cast<char*>("")};
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  const int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);

  static std::mutex getopt_state;
  const std::scoped_lock lock(getopt_state);
  optind = 0;
  for (int code = 0;
       (code = ::getopt_long(count, pointers.data(), letters.c_str(), table.data(), nullptr)) != -1;) {
    const auto found = std::ranges::find(known, code, &KnownOption::code);
    if (found == known.end()) throw error_at(where, getopt_complaint(known, code, pointers[optind - 1]));
    add(found->name, optarg != nullptr ? optarg : "", where);
  }
  return {pointers.begin() + optind, pointers.begin() + count};
}

void Options::add(std::string name, std::string value, Location where) {
  given_.push_back({std::move(name), std::move(value), std::move(where)});
}

void Options::add(const Options& later) {
  given_.insert(given_.end(), later.given_.begin(), later.given_.end());
}

const Options::Given* Options::find(std::string_view names) const {
  const std::vector<std::string_view> wanted = split(names);
  const Given* last = nullptr;
  for (const Given& given : given_) {
    if (std::ranges::find(wanted, given.name) == wanted.end()) continue;
    given.read = true;
    last = &given;
  }
  return last;
}

std::string Options::text(std::string_view names, std::string_view otherwise) const {
  const Given* const given = find(names);
  return given != nullptr ? given->value : std::string(otherwise);
}

Words Options::list(std::string_view names) const {
  const std::vector<std::string_view> wanted = split(names);
  Words items;
  for (const Given& given : given_) {
    if (std::ranges::find(wanted, given.name) == wanted.end()) continue;
    given.read = true;
    for (const std::string_view item : split(given.value, ",")) items.emplace_back(trim(item));
  }
  return items;
}

void Options::warn(std::string_view name, std::string_view how) {
  if (const Given* const given = find(name))
    warn_at(given->where, fmt::format("{} {}", as_typed(*given), how));
}

void Options::warn_at(const Location& where, const std::string& cause) {
  warnings_.emplace_back(error_at(where, cause).what());
}

Words Options::warnings() const {
  Words lines = warnings_;
  for (const Given& given : given_) {
    if (!given.read)
      lines.emplace_back(error_at(given.where, as_typed(given) + " is not supported, and is ignored").what());
  }
  return lines;
}

void Options::refuse(const Given& given, const std::string& cause) {
  throw error_at(given.where, fmt::format("Invalid --{} specification: {}", given.name, cause));
}

Options sbatch_options() {
  return Options(std::string(allocation_options) +
                 "a,array= batch= export-file= get-user-env? ignore-pbs kill-on-invalid-dep= no-requeue "
                 "parsable requeue W,wait wait-all-nodes= wrap=");
}

Options srun_options() {
  return Options(
      std::string(allocation_options) +
      "accel-bind= bcast? bcast-exclude= compress? cpu-bind= cpu_bind= X,disable-status epilog= exact "
      "het-group= I,immediate? jobid= K,kill-on-bad-exit? l,label mpi= msg-timeout= multi-prog Z,no-allocate "
      "overlap E,preserve-env prolog= pty quit-on-interrupt r,relative= resv-ports? send-libs? slurmd-debug= "
      "task-epilog= task-prolog= T,threads= u,unbuffered W,wait= whole x11?");
}

}  // namespace blomers::slurm
