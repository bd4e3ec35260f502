#include "gui/look/theme.h"

#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QResource>
#include <QSize>
#include <QSvgRenderer>

namespace penstock {
namespace {

const Theme light{false,    0xf4f5f7, 0xffffff, 0xdcdfe5, 0x1c2430, 0x647083, 0x1668dc,
                  0xe1ecfd, 0x1b8449, 0xd4292f, 0xa86500, 0x77808f, 0x8250c4};
const Theme dark{true,     0x14171c, 0x1d2128, 0x323844, 0xe4e8ee, 0x98a2b3, 0x4c93f5,
                 0x24385a, 0x45b874, 0xf2555a, 0xdfa02f, 0x8892a2, 0xb08af0};

const Theme* current = &light;

QByteArray bundled(const QString& name) {
    return QResource(":/gui/" + name).uncompressedData();
}

QPalette paletteOf(const Theme& theme) {
    QPalette palette(theme.surface, theme.window);
    palette.setColor(QPalette::Base, theme.surface);
    palette.setColor(QPalette::ToolTipBase, theme.surface);
    palette.setColor(QPalette::Highlight, theme.selection);
    palette.setColor(QPalette::PlaceholderText, theme.faint);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, faded(theme.faint, 0.6));
    }
    return palette;
}

} // namespace

const Theme& theme() {
    return *current;
}

QColor faded(QColor colour, float opacity) {
    colour.setAlphaF(opacity);
    return colour;
}

void applyTheme(const QString& name) {
    static const bool isDesktopDark = QApplication::palette().window().color().lightness() < 128;
    current = name == "dark" || (name != "light" && isDesktopDark) ? &dark : &light;

    QString sheet = bundled("style.qss");
    for (const auto& [key, colour] : {std::pair{"@window", current->window},
                                      {"@surface", current->surface},
                                      {"@border", current->border},
                                      {"@text", current->text},
                                      {"@faint", current->faint},
                                      {"@accent", current->accent},
                                      {"@selection", current->selection},
                                      {"@bad", current->bad}}) {
        sheet.replace(key, colour.name());
    }
    QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(*current));
    qApp->setStyleSheet(sheet);
}

QPixmap drawing(const QString& name, const QColor& colour, int size, qreal pixelRatio) {
    QPixmap pixmap(QSize(size, size) * pixelRatio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer renderer(bundled("drawings.svg").replace("currentColor", colour.name().toUtf8()));
    renderer.render(&painter, name, pixmap.rect());
    painter.end();
    pixmap.setDevicePixelRatio(pixelRatio);
    return pixmap;
}

} // namespace penstock
