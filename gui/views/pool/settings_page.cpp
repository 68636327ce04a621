#include "gui/views/pool/settings_page.hpp"

namespace blomers::gui {

SettingsPage::SettingsPage(Session& session)
    : session_(session),
      current_(
          session, *this, [this](auto reply) { session_.fetch_settings(node_, std::move(reply)); },
          [this] { show_settings(); }) {
  auto* const layout = new QVBoxLayout(this);
  layout->addWidget(make_row({search_, reset_, discard_, apply_}, search_));
  layout->addWidget(banner_);
  layout->addWidget(table_, 1);
  table_->setEditTriggers(Table::DoubleClicked | Table::EditKeyPressed | Table::AnyKeyPressed);

  connect(search_, &QLineEdit::textChanged, table_, &Table::search);
  connect(reset_, &QPushButton::clicked, this,
          [this] { settings_.reset_to_default(table_->selected_key()); });
  connect(discard_, &QPushButton::clicked, this, [this] { settings_.discard_changes(); });
  connect(apply_, &QPushButton::clicked, this, &SettingsPage::apply);
  connect(table_, &Table::selected, this, &SettingsPage::show_state);
  connect(&settings_, &SettingsModel::dataChanged, this, [this] {
    fault_.clear();
    show_state();
  });
  connect(&session, &Session::access_changed, this, &SettingsPage::show_state);
}

void SettingsPage::set_node(const QString& id) {
  node_ = id;
  fault_.clear();
  settings_.set_settings({});
  current_.restart();
  show_state();
}

void SettingsPage::show_settings() {
  if (current_.value()) settings_.set_settings(*current_.value());
  table_->show_notice(current_.value()      ? ""
                      : current_.answered() ? "The settings cannot be fetched: " + current_.error()
                                            : "Fetching the settings…");
}

void SettingsPage::apply() {
  session_.change_settings(node_, settings_.changes(),
                           [this, node = node_](Result<std::vector<Setting>> result) {
                             if (node != node_) return;
                             if (result.value) {
                               settings_.set_settings(std::move(*result.value));
                               settings_.discard_changes();
                             }
                             fault_ = result.error;
                             show_state();
                           });
}

void SettingsPage::show_state() {
  const QString refusal = session_.access().refusal(wire::Role::admin, "change settings");
  const bool edited = !settings_.changes().isEmpty();
  settings_.set_editable(refusal.isEmpty());
  reset_->setEnabled(refusal.isEmpty() && !table_->selected_key().isEmpty());
  discard_->setEnabled(edited);
  apply_->setEnabled(edited && refusal.isEmpty());
  if (!refusal.isEmpty()) return banner_->show_text(refusal);
  if (!fault_.isEmpty()) return banner_->show_text("Nothing was changed: " + fault_, Tone::bad);
  banner_->show_text(
      "Double-click a value to edit it. Settings belong to the agent, and so to all of its nodes.",
      Tone::plain);
}

}  // namespace blomers::gui
