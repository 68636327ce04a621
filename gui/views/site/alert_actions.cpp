#include "gui/views/site/alert_actions.hpp"

#include <QCompleter>
#include <QPointer>

#include "core/error.hpp"
#include "gui/requests/alert_requests.hpp"
#include "gui/views/form_dialog.hpp"

namespace blomers::gui {
namespace {

void ask_how_to_silence(ViewContext& context, const Alert& alert) {
  auto* const dialog = new FormDialog(context.window(), "Silence an alert", "&Silence");
  QComboBox* const length = make_combo("silence length");
  for (const int hours : {1, 8, 24, 168})
    length->addItem(hours < 24 ? counted(hours, "hour") : counted(hours / 24, "day"), hours * 3600);
  QLineEdit* const reason = make_field("silence reason", "Optional");
  dialog->form().addRow(
      make_label(QString("No %1 alert about %2 will be sent.").arg(alert.rule, alert.subject)));
  dialog->form().addRow("&For", length);
  dialog->form().addRow("&Reason", reason);
  dialog->on_accept([=, &session = context.session()](Callback<QString> reply) {
    silence_alert(session, alert, Seconds{length->currentData().toDouble()}, reason->text().trimmed(),
                  std::move(reply));
  });
  context.open(dialog);
}

class RuleDialog : public FormDialog {
 public:
  RuleDialog(ViewContext& context, const std::optional<AlertRule>& edited)
      : FormDialog(context.window(), edited ? "Edit an alert rule" : "Add an alert rule", "&Save") {
    const AlertRule rule = edited.value_or(AlertRule());
    name_->setText(rule.name);
    name_->setEnabled(!edited);
    metric_->setEditable(true);
    metric_->setInsertPolicy(QComboBox::NoInsert);
    metric_->lineEdit()->setObjectName("rule metric text");
    metric_->completer()->setFilterMode(Qt::MatchContains);
    metric_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    metric_->setCurrentText(rule.values.value("metric"));
    side_->setCurrentIndex(rule.values.contains("below") ? 1 : 0);
    limit_->setText(rule.values.value(side_->currentText()));
    severity_->setCurrentText(rule.values.value("severity"));
    form().addRow("&Name", name_);
    form().addRow("&Measure", metric_);
    form().addRow("", help_);
    form().addRow("Alert when", make_row({side_, limit_}, limit_));
    add_field(rule, "for", "&For at least", "2m");
    add_field(rule, "clear", "&End it at", "By default 5% back from the limit");
    form().addRow("Se&verity", severity_);
    add_field(rule, "nodes", "On n&odes", "All; or patterns, such as store*, n1");
    add_field(rule, "items", "On &items", "All mounts, ports and so on; or patterns");
    add_field(rule, "except", "E&xcept items", "None");
    connect(metric_, &QComboBox::currentTextChanged, this, &RuleDialog::show_help);
    fetch_rules(context.session(), [dialog = QPointer(this)](const Result<AlertRules>& all) {
      if (dialog != nullptr && all.value) dialog->offer(all.value->metrics);
    });
    on_accept([this, &session = context.session(), enabled = rule.enabled,
               is_new = !edited](Callback<QString> reply) {
      save_rule(session, entered(enabled), is_new, std::move(reply));
    });
  }

 private:
  void add_field(const AlertRule& rule, const QString& key, const QString& label,
                 const QString& placeholder) {
    QLineEdit* const field = make_field("rule " + key, placeholder);
    field->setText(rule.values.value(key));
    form().addRow(label, field);
    fields_.insert(key, field);
  }

  void offer(const std::vector<AlertRules::Metric>& metrics) {
    const QString typed = metric_->currentText();
    for (const AlertRules::Metric& metric : metrics) metric_->addItem(metric.name, metric.help);
    metric_->setCurrentIndex(metric_->findText(typed));
    metric_->setCurrentText(typed);
    show_help();
  }

  void show_help() {
    help_->show_text(metric_->itemData(metric_->findText(metric_->currentText())).toString());
  }

  AlertRule entered(bool enabled) const {
    AlertRule rule{.name = name_->text().trimmed(), .enabled = enabled};
    if (rule.name.isEmpty()) throw InputError("give the rule a name");
    rule.values = {{"metric", metric_->currentText().trimmed()},
                   {side_->currentText(), limit_->text().trimmed()},
                   {"severity", severity_->currentText()}};
    for (const auto& [key, field] : fields_.asKeyValueRange())
      rule.values.insert(key, field->text().trimmed());
    return rule;
  }

  QLineEdit* name_ = make_field("rule name", "Such as home-nearly-full");
  QComboBox* metric_ = make_combo("rule metric");
  ElidedLabel* help_ = new ElidedLabel("metric help");
  QComboBox* side_ = make_combo("rule side", {"above", "below"});
  QLineEdit* limit_ = make_field("rule limit", "Such as 90%, 20GiB or 4");
  QComboBox* severity_ = make_combo("rule severity", {"warning", "critical"});
  QMap<QString, QLineEdit*> fields_;
};

}  // namespace

Action silence_action(ViewContext& context, const Alert& alert) {
  return {.title = "S&ilence…",
          .description = "silence alerts",
          .refusal = alert.ended ? "This alert has ended." : "",
          .open = [&context, alert] { ask_how_to_silence(context, alert); }};
}

void add_alert_menu(QMenu& menu, ViewContext& context, qint64 alert) {
  const std::optional<Alerts>& all = context.session().alerts();
  if (!all) return;
  const auto found = std::ranges::find(all->alerts, alert, &Alert::id);
  if (found == all->alerts.end()) return;
  context.add_to(menu, silence_action(context, *found));
  menu.addSeparator();
  if (found->job != 0) context.extend_job_menu(menu, found->job);
  if (found->nodes.size() == 1) context.extend_node_menu(menu, found->nodes.front());
  if (found->nodes.size() > 1)
    menu.addAction("Show their &graphs", &context,
                   [&context, nodes = found->nodes] { context.show_graphs(nodes); });
}

Action test_alert_action(ViewContext& context) {
  return {.title = "Send a &test alert",
          .description = "send a test alert",
          .send = [&context](const Callback<QString>& reply) { send_test_alert(context.session(), reply); },
          .slow = true};
}

Action edit_rule_action(ViewContext& context, const std::optional<AlertRule>& rule) {
  return {.title = rule ? "&Edit…" : "Add an alert &rule…",
          .description = "change alert rules",
          .refusal = rule && !rule->threshold
                         ? rule->name + " has no limit to edit. It can only be turned on and off."
                         : "",
          .open = [&context, rule] { context.open(new RuleDialog(context, rule)); }};
}

void add_rule_menu(QMenu& menu, ViewContext& context, const AlertRule& rule) {
  Session& session = context.session();
  context.add_to(menu, edit_rule_action(context, rule));
  context.add_to(menu, {.title = rule.enabled ? "Turn o&ff" : "Turn o&n",
                        .description = "change the rule " + rule.name,
                        .send = [&session, rule](Callback<QString> reply) {
                          save_rule(session, {.name = rule.name, .enabled = !rule.enabled}, false,
                                    std::move(reply));
                        }});
  if (!rule.changed) return;
  const bool added = rule.origin == "live";
  context.add_to(menu, {.title = added ? "&Remove…" : "&Undo the changes…",
                        .description = "change the rule " + rule.name,
                        .question = QString(added ? "Remove the rule %1? Its alerts will be closed."
                                                  : "Undo all changes to the rule %1?")
                                        .arg(rule.name),
                        .send = [&session, rule](Callback<QString> reply) {
                          remove_rule(session, rule.name, std::move(reply));
                        }});
}

}  // namespace blomers::gui
