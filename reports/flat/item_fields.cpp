#include "reports/flat/item_fields.hpp"

#include <algorithm>
#include <utility>

namespace blomers::reports {
namespace {

class FieldCollector final : public FieldVisitor {
 public:
  void number(const Metric& metric, std::optional<double> /*value*/) override {
    add(Field::Type::number, metric);
  }
  void counter(const Metric& metric, Count /*value*/) override { add(Field::Type::counter, metric); }
  void text(std::string_view name, std::string_view /*value*/) override { add(Field::Type::text, {name}); }
  void flag(std::string_view name, bool /*value*/) override { add(Field::Type::flag, {name}); }
  bool begin_list(const ItemList& list) override {
    if (list.kind == "processor" || list.kind == "package") return false;
    kinds_.push_back({list});
    return true;
  }
  void begin_item(std::string_view /*name*/, std::optional<Status> /*status*/) override {}
  bool wants_blank_items() const override { return true; }

  std::vector<ItemFields> take() { return std::move(kinds_); }

 private:
  void add(Field::Type type, const Metric& metric) {
    ItemFields& kind = kinds_.back();
    kind.fields.push_back({type, metric, type == Field::Type::text ? kind.texts++ : kind.numbers++});
  }

  std::vector<ItemFields> kinds_{1};
};

template <class Kind>
std::vector<ItemFields> collect_fields() {
  Kind blank;
  if constexpr (std::is_same_v<Kind, Software>) blank.packages = std::make_shared<std::vector<Package>>();
  if constexpr (std::is_same_v<Kind, System>) blank.logins.emplace();
  FieldCollector collector;
  visit_fields(blank, collector);
  return collector.take();
}

/// `Values` has the resources in their order, after the empty state.
template <std::size_t... Index>
PerResource<std::vector<ItemFields>> collect_all_fields(std::index_sequence<Index...> /*resources*/) {
  static_assert(sizeof...(Index) + 1 == std::variant_size_v<Values>);
  return {{collect_fields<std::variant_alternative_t<Index + 1, Values>>()...}};
}

}  // namespace

const Field* ItemFields::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, [](const Field& field) { return field.metric.name; });
  return found != fields.end() ? &*found : nullptr;
}

std::span<const ItemFields> fields_of(Resource resource) {
  static const auto all = collect_all_fields(std::make_index_sequence<all_resources.size()>());
  return all[resource];
}

}  // namespace blomers::reports
