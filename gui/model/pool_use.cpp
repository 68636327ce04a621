#include "gui/model/pool_use.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blomers::gui {

double total_of(const Allocation& allocation) {
  return std::accumulate(allocation.begin(), allocation.end(), 0.0);
}

const ResourceUse::Sample* ResourceUse::at(double time) const {
  const auto found =
      std::ranges::find_if(past, [time](const Sample& sample) { return sample.time.contains(time); });
  return found != past.end() ? &*found : nullptr;
}

QString ResourceUse::format(double amount) const {
  const double step = total_of(now) < 20 ? 0.1 : 1;
  return format_value(std::round(amount / step) * step, unit);
}

QString ResourceUse::csv() const {
  QStringList titles{"measure", "unit", "time"};
  for (const char* part : allocation_parts) titles << part;
  QString text = csv_line(titles);
  for (const Sample& sample : past) {
    QStringList fields{title, to_qt(name_of(unit)), csv_time(sample.time.from)};
    for (const double amount : sample.parts) fields << csv_number(amount);
    text += csv_line(fields);
  }
  return text;
}

PoolUse empty_pool_use() {
  return {{{"Cores", Unit::cores}, {"Memory", Unit::bytes}, {"Disk", Unit::bytes}, {"GPUs", Unit::count}}};
}

}  // namespace blomers::gui
