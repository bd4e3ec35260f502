#include "gui/widgets/choice_box.h"

namespace penstock {

ChoiceBox::ChoiceBox(const char* name, const QString& title) {
    setObjectName(name);
    setAccessibleName(title);
    setSizeAdjustPolicy(AdjustToContents);
    setMinimumWidth(110);
    setMaximumWidth(260);
}

void ChoiceBox::offer(const QStringList& values, const QStringList& texts) {
    if (std::exchange(m_values, values) == values) {
        return;
    }
    const QString chosen = value();
    clear();
    for (qsizetype item = 0; item < values.size(); ++item) {
        addItem(texts.value(item, values[item]), values[item]);
    }
    setCurrentIndex(std::max(findData(chosen), 0));
}

} // namespace penstock
