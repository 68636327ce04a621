#include "gui/views/site/device_actions.hpp"

#include <QIntValidator>
#include <QListWidget>
#include <QPointer>

#include "gui/requests/device_requests.hpp"
#include "gui/views/form_dialog.hpp"

namespace blomers::gui {
namespace {

/// A form whose rows are parameters of the `devices.*` methods.
class DeviceForm : public FormDialog {
 protected:
  DeviceForm(ViewContext& context, const QString& title, const QString& accept_text)
      : FormDialog(context.window(), title, accept_text), session_(context.session()) {}

  Session& session() const { return session_; }

  QLineEdit* add_field(const QString& key, const QString& label, const QString& placeholder) {
    QLineEdit* const field = make_field("device " + key, placeholder);
    form().addRow(label, field);
    fields_.insert(key, field);
    return field;
  }

  QComboBox* add_choice(const QString& key, const QString& label, const QStringList& values) {
    QComboBox* const choice = make_combo("device " + key, values);
    form().addRow(label, choice);
    choices_.insert(key, choice);
    return choice;
  }

  /// The credentials, and the agent that uses them.
  void add_login_rows() {
    const QComboBox* const version = add_choice("version", "SNMP &version", {"2c", "3", "1"});
    QLineEdit* const community = add_field("community", "&Community", "");
    community->setEchoMode(QLineEdit::PasswordEchoOnEdit);
    const std::array<QWidget*, 3> of_v3{
        add_field("user", "&User", ""),
        add_secret("auth", "Authentication", {"SHA", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "MD5"}),
        add_secret("privacy", "Privacy", {"AES", "AES-192", "AES-256", "AES-192-C", "AES-256-C", "DES"})};
    const auto show_rows = [this, community, of_v3](const QString& chosen) {
      form().setRowVisible(community, chosen != "3");
      for (QWidget* row : of_v3) form().setRowVisible(row, chosen == "3");
    };
    show_rows(version->currentText());
    connect(version, &QComboBox::currentTextChanged, this, show_rows);
    QStringList agents;
    for (const Node& node : session_.nodes().value_or(std::vector<Node>())) {
      if (!node.device && node.health() != Health::down) agents << node.name;
    }
    std::ranges::sort(agents, {}, natural_key);
    via_->addItems(agents);
    form().addRow("&Polled by", via_);
  }

  /// The visible fields, without the keys in `left_out`.
  DeviceFields entered(const QStringList& left_out = {}) const {
    DeviceFields values;
    for (const auto& [key, field] : fields_.asKeyValueRange()) {
      const bool secret = field->echoMode() != QLineEdit::Normal;
      if (field->isVisibleTo(this)) values.insert(key, secret ? field->text() : field->text().trimmed());
    }
    for (const auto& [key, choice] : choices_.asKeyValueRange()) {
      const bool unused =
          key.endsWith("_protocol") && values.value(key.section('_', 0, 0) + "_password").isEmpty();
      if (!unused) values.insert(key, choice->currentText());
    }
    if (via_->currentIndex() > 0) values.insert("via", via_->currentText());
    for (const QString& key : left_out) values.remove(key);
    return values;
  }

 private:
  QWidget* add_secret(const QString& kind, const QString& label, const QStringList& protocols) {
    QLineEdit* const password = make_field("device " + kind + "_password", "Password");
    password->setEchoMode(QLineEdit::Password);
    QComboBox* const protocol = make_combo("device " + kind + "_protocol", protocols);
    fields_.insert(kind + "_password", password);
    choices_.insert(kind + "_protocol", protocol);
    QWidget* const row = make_row({password, protocol}, password);
    form().addRow(label, row);
    return row;
  }

  Session& session_;
  QMap<QString, QLineEdit*> fields_;
  QMap<QString, QComboBox*> choices_;
  QComboBox* via_ = make_combo("device via", {"The scheduler's own agent"});
};

class AddDeviceDialog : public DeviceForm {
 public:
  explicit AddDeviceDialog(ViewContext& context) : DeviceForm(context, "Add a device", "&Add") {
    add_field("address", "A&ddress", "HOST or HOST:PORT");
    add_login_rows();
    add_field("name", "&Name", "By default the name that it gives");
    add_field("site", "&Location", "Optional");
    add_field("interval", "Poll &every", "Such as 2m; by default it adapts");
    add_choice("role", "&Role", {"monitor", "compute"});
    add_button("&Test", [this](const Callback<QString>& reply) {
      test_device(session(), entered({"name", "site", "interval", "role"}), reply);
    });
    on_accept([this](Callback<QString> reply) { add_device(session(), entered(), std::move(reply)); });
  }
};

class DiscoveryDialog : public DeviceForm {
 public:
  explicit DiscoveryDialog(ViewContext& context)
      : DeviceForm(context, "Discover devices", "&Add the ticked ones") {
    add_field("range", "&Range", "Such as 192.0.2.0/24; only these addresses are asked");
    add_field("port", "P&ort", "161")->setValidator(new QIntValidator(1, 65535, this));
    add_login_rows();
    add_field("site", "&Location", "Optional, for those that are added");
    found_->setObjectName("found devices");
    found_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    found_->setMinimumHeight(fontMetrics().height() * 6);
    form().addRow(found_);
    add_button("&Search", [this](const Callback<QString>& reply) {
      found_->clear();
      searched_ = entered({"site"});
      search(0, reply);
    });
    on_accept([this](const Callback<QString>& reply) { add_next(0, reply); });
  }

 private:
  /// It stops when the dialog is closed.
  void search(int offset, const Callback<QString>& reply) {
    discover_devices(
        session(), searched_, offset, [dialog = QPointer(this), reply](const Result<Discovery>& part) {
          if (dialog == nullptr) return;
          if (!part.value) return reply({.error = part.error});
          for (const Discovery::Found& device : part.value->found) dialog->list(device);
          const QString found = "Found " + counted(dialog->found_->count(), "device");
          if (!part.value->next) return reply({found + '.'});
          dialog->show_state(
              QString("%1 in %2 of %3 addresses…").arg(found).arg(*part.value->next).arg(part.value->total),
              Tone::plain);
          dialog->search(*part.value->next, reply);
        });
  }

  void list(const Discovery::Found& device) {
    const bool addable = device.obstacle.isEmpty();
    const QString text =
        QString("%1  %2  %3")
            .arg(device.address, device.name, addable ? device.description : '(' + device.obstacle + ')');
    auto* const line = new QListWidgetItem(text, found_);
    line->setToolTip(plain_tooltip(text));
    line->setData(Qt::UserRole, device.address);
    line->setCheckState(addable ? Qt::Checked : Qt::Unchecked);
    if (!addable) line->setFlags(Qt::NoItemFlags);
  }

  /// One at a time. Each leaves the list, so that after a failure the rest can be tried again.
  void add_next(int added, const Callback<QString>& reply) {
    int row = 0;
    while (row < found_->count() && found_->item(row)->checkState() != Qt::Checked) ++row;
    if (row == found_->count() && added == 0)
      return reply({.error = "search first, and tick the devices to add"});
    if (row == found_->count()) return reply({"Added " + counted(added, "device") + '.'});
    DeviceFields fields = searched_;
    for (const char* key : {"range", "port"}) fields.remove(key);
    const QString address = found_->item(row)->data(Qt::UserRole).toString();
    fields.insert("address", address);
    fields.insert("site", entered().value("site"));
    add_device(session(), fields,
               [dialog = QPointer(this), row, address, added, reply](const Result<QString>& result) {
                 if (dialog == nullptr) return;
                 if (!result.value) return reply({.error = address + " was not added: " + result.error});
                 delete dialog->found_->takeItem(row);
                 dialog->add_next(added + 1, reply);
               });
  }

  DeviceFields searched_;
  QListWidget* found_ = new QListWidget;
};

}  // namespace

Action add_device_action(ViewContext& context) {
  return {.title = "&Add a device…", .description = "add devices", .open = [&context] {
            context.open(new AddDeviceDialog(context));
          }};
}

Action discover_action(ViewContext& context) {
  return {.title = "&Discover devices…", .description = "discover devices", .open = [&context] {
            context.open(new DiscoveryDialog(context));
          }};
}

Action test_device_action(ViewContext& context, const Device& device) {
  return {.title = "&Test",
          .description = "reach " + device.name,
          .send =
              [&context, name = device.name](const Callback<QString>& reply) {
                test_device(context.session(), {{"name", name}}, reply);
              },
          .slow = true};
}

Action remove_device_action(ViewContext& context, const Device& device) {
  return {
      .title = "&Remove…",
      .description = "remove " + device.name,
      .refusal = device.from_settings
                     ? QString("%1 is in the settings file of the agent on %2. Remove it there.")
                           .arg(device.name, device.via)
                     : "",
      .question = QString("Stop polling %1? Its address and credentials will be forgotten.").arg(device.name),
      .send = [&context, name = device.name](Callback<QString> reply) {
        remove_device(context.session(), name, std::move(reply));
      }};
}

}  // namespace blomers::gui
