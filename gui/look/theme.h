#pragma once

#include <QColor>
#include <QPixmap>
#include <QString>

namespace penstock {

struct Theme {
    bool isDark = false;
    QColor window, surface, border, text, faint, accent, selection;
    QColor good, bad, warning, neutral, odd;
};

/// The one in force.
const Theme& theme();
/// `light` or `dark`; anything else follows the desktop.
void applyTheme(const QString& name);

QColor faded(QColor colour, float opacity);

/// One of the line drawings in resources, in one colour.
QPixmap drawing(const QString& name, const QColor& colour, int size, qreal pixelRatio);

} // namespace penstock
