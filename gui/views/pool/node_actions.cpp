#include "gui/views/pool/node_actions.hpp"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QFontDatabase>
#include <QSpinBox>

#include "core/error.hpp"
#include "gui/requests/node_requests.hpp"
#include "gui/views/form_dialog.hpp"

namespace blomers::gui {
namespace {

QString without_scheduler(const ViewContext& context) {
  return context.session().access().address.direct()
             ? "Only a scheduler manages nodes. File > Connect opens one."
             : "";
}

void show_invitation(ViewContext& context, const Invitation& invitation, bool for_user) {
  auto* const dialog = new FormDialog(context.window(), "Invitation", "&Copy and close");
  QPlainTextEdit* const command = make_text_view("invitation");
  command->setPlainText(invitation.command);
  command->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  command->setWordWrapMode(QTextOption::WrapAnywhere);
  command->setFixedHeight(command->fontMetrics().height() * 6);
  dialog->form().addRow(make_label(QString("Run this %1 before %2. It is a secret, and is shown only now.")
                                       .arg(for_user ? "as that user" : "as root on the machine",
                                            format_time(invitation.expires, context.session().now()))));
  dialog->form().addRow(command);
  dialog->findChild<QPushButton*>("reject")->setText("Close");
  dialog->show_state(invitation.warning, Tone::warning);
  dialog->on_accept([text = invitation.command](const Callback<QString>& reply) {
    QApplication::clipboard()->setText(text);
    reply({"The invitation's command is on the clipboard."});
  });
  context.open(dialog);
}

void ask_whom_to_invite(ViewContext& context) {
  auto* const dialog = new FormDialog(context.window(), "Invite", "&Invite");
  QComboBox* const kind = make_combo("invited kind", {"Machines, to be nodes", "A person"});
  QLineEdit* const user = make_field("invited user", "Their user name");
  QComboBox* const role = make_combo("invited role", {"submitter", "reader", "admin"});
  auto* const uses = new QSpinBox;
  uses->setObjectName("invitation uses");
  uses->setRange(1, 1'000'000);
  QLineEdit* const lifetime = make_field("invitation lifetime", "1h");
  QLineEdit* const address = make_field("invitation address", "As they see it; by default its own name");
  QFormLayout* const form = &dialog->form();
  form->addRow("In&vite", kind);
  form->addRow("&User", user);
  form->addRow("&Role", role);
  form->addRow("&Machines", uses);
  form->addRow("Valid &for", lifetime);
  form->addRow("Scheduler's &address", address);
  const auto show_rows = [form, user, role](int index) {
    form->setRowVisible(user, index == 1);
    form->setRowVisible(role, index == 1);
  };
  show_rows(0);
  QObject::connect(kind, &QComboBox::currentIndexChanged, dialog, show_rows);
  dialog->on_accept([=, &context](const Callback<QString>& reply) {
    const bool for_user = kind->currentIndex() == 1;
    InvitationRequest request{for_user ? user->text().trimmed() : QString(), role->currentText(),
                              uses->value()};
    if (for_user && request.user.isEmpty()) throw InputError("give the person's user name");
    if (!lifetime->text().trimmed().isEmpty())
      request.lifetime = parse_duration(lifetime->text().trimmed().toStdString());
    request.address = address->text().trimmed();
    invite(context.session(), request, [&context, reply, for_user](const Result<Invitation>& invitation) {
      if (!invitation.value) return reply({.error = invitation.error});
      reply({QString()});
      show_invitation(context, *invitation.value, for_user);
    });
  });
  context.open(dialog);
}

void ask_how_to_drain(ViewContext& context, const Node& node) {
  auto* const dialog = new FormDialog(context.window(), "Drain " + node.name, "&Drain");
  auto* const later = new QCheckBox("Start &later, at");
  later->setObjectName("drain later");
  QDateTimeEdit* const from = make_time_field("drain from", context.session().now() + 3600);
  from->setEnabled(false);
  QObject::connect(later, &QCheckBox::toggled, from, &QWidget::setEnabled);
  QLineEdit* const length = make_field("drain length", "Such as 2h; by default until it is resumed");
  QLineEdit* const reason = make_field("drain reason", "Optional; users see it");
  dialog->form().addRow(
      make_label(QString("%1 will take no new tasks. Those that run there go on.").arg(node.name)));
  dialog->form().addRow("&Reason", reason);
  dialog->form().addRow("&For", length);
  dialog->form().addRow(later, from);
  dialog->on_accept([=, &session = context.session()](Callback<QString> reply) {
    Drain drain{later->isChecked() ? time_in(*from) : session.now(), {}, reason->text().trimmed()};
    if (const QString text = length->text().trimmed(); !text.isEmpty())
      drain.until = drain.from + parse_duration(text.toStdString()).count();
    drain_node(session, node, drain, std::move(reply));
  });
  context.open(dialog);
}

}  // namespace

Action invite_action(ViewContext& context) {
  return {.title = "&Invite…",
          .description = "invite machines or people",
          .refusal = without_scheduler(context),
          .open = [&context] { ask_whom_to_invite(context); }};
}

void add_node_actions(QMenu& menu, ViewContext& context, const Node& node) {
  Session& session = context.session();
  const QString refusal = without_scheduler(context);
  const bool mapped = node.status != "unreachable" && node.status != "conflict";
  if (mapped && !node.monitored)
    context.add_to(menu, {.title = "&Drain…",
                          .description = "drain " + node.name,
                          .refusal = refusal,
                          .open = [&context, node] { ask_how_to_drain(context, node); }});
  if (node.status == "drained" || !node.drains.empty())
    context.add_to(menu, {.title = "Re&sume",
                          .description = "resume " + node.name,
                          .refusal = refusal,
                          .send = [&session, node](Callback<QString> reply) {
                            resume_node(session, node, std::move(reply));
                          }});
  const QString tasks = node.tasks > 0 ? QString(" It still runs %1.").arg(counted(node.tasks, "task")) : "";
  context.add_to(
      menu,
      {.title = "&Remove…",
       .description = "remove " + node.name,
       .refusal = refusal,
       .question = QString("Remove %1 from the pool?%2 It stays out until it is invited or added again.")
                       .arg(node.name, tasks),
       .send = [&session, node](Callback<QString> reply) { remove_node(session, node, std::move(reply)); }});
}

void add_node_menu(QMenu& menu, ViewContext& context, const QString& id_or_name) {
  const Node* const node = context.session().find_node(id_or_name);
  if (node == nullptr) return;
  menu.addAction("&Open the node", &context, [&context, id = node->id] { context.show_node(id); });
  menu.addAction("Show its &graphs", &context, [&context, id = node->id] { context.show_graphs({id}); });
  menu.addSeparator();
  add_node_actions(menu, context, *node);
}

}  // namespace blomers::gui
