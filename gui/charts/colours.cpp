#include "gui/charts/colours.hpp"

#include <algorithm>
#include <array>

namespace blomers::gui {
namespace {

bool is_dark(const QPalette& palette) {
  return palette.color(QPalette::Base).lightness() < 128;
}

QPalette make_palette(QColor window, QColor base, QColor text, QColor highlight) {
  QPalette palette(window, window);
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, blend(base, text, 0.035));
  palette.setColor(QPalette::ToolTipBase, base);
  palette.setColor(QPalette::Highlight, highlight);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, blend(base, text, 0.55));
  for (const auto role :
       {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, blend(window, text, 0.42));
  }
  return palette;
}

}  // namespace

QPalette light_palette() {
  return make_palette(0xf1f2f4, 0xffffff, 0x1c2024, 0x1f6fb2);
}

QPalette dark_palette() {
  return make_palette(0x2b2f35, 0x1c1f23, 0xe4e7ea, 0x2a6aa3);
}

QColor series_colour(int index, const QPalette& palette) {
  using Shades = std::array<QRgb, series_colour_count>;
  constexpr Shades on_light{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x555555, 0xa89c0f};
  constexpr Shades on_dark{0x56b4e9, 0xe69f00, 0x1fb88c, 0xcc79a7, 0x3580c8, 0xe8701a, 0xbbbbbb, 0xf0e442};
  return (is_dark(palette) ? on_dark : on_light)[index % series_colour_count];
}

QColor job_colour(int index) {
  constexpr std::array<QRgb, 10> hues{0x5b9be6, 0xf59a32, 0x45b060, 0xee8ac6, 0xecd948,
                                      0x7448b8, 0x38d0d0, 0xb82e86, 0x8f6440, 0xb4e88a};
  return hues[index % hues.size()];
}

QColor heat_colour(double share, const QPalette& palette) {
  const double place = std::clamp(share, 0.0, 1.0);
  return is_dark(palette) ? blend(0x28323d, 0x2b78b8, place) : blend(0xe6eef6, 0x62a8dc, place);
}

QColor tone_colour(Tone tone, const QPalette& palette) {
  const bool dark = is_dark(palette);
  switch (tone) {
    case Tone::absent:
    case Tone::stale:
      return shade(palette, 0.62);
    case Tone::good:
      return dark ? 0x4cd0a5 : 0x007a59;
    case Tone::warning:
      return dark ? 0xf0b43c : 0x9a6200;
    case Tone::bad:
      return dark ? 0xff8a5c : 0xb83c00;
    default:
      return palette.color(QPalette::Text);
  }
}

QColor blend(const QColor& from, const QColor& to, double share) {
  const auto between = [share](int a, int b) { return qRound(a + (b - a) * share); };
  return {between(from.red(), to.red()), between(from.green(), to.green()), between(from.blue(), to.blue())};
}

QColor shade(const QPalette& palette, double strength) {
  return blend(palette.color(QPalette::Base), palette.color(QPalette::Text), strength);
}

QColor text_colour_on(const QColor& background) {
  return qGray(background.rgb()) > 112 ? Qt::black : Qt::white;
}

QColor translucent(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

}  // namespace blomers::gui
