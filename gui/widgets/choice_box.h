#pragma once

#include <QComboBox>

namespace penstock {

/// A list to choose from, whose items may change under the user's hands. Only the user's own choice is
/// signalled, as `activated`.
class ChoiceBox : public QComboBox {
public:
    ChoiceBox(const char* name, const QString& title);

    /// The choice stays if it is among `values`. Without `texts`, the values are shown.
    void offer(const QStringList& values, const QStringList& texts = {});
    QString value() const { return currentData().toString(); }

private:
    QStringList m_values;
};

} // namespace penstock
