#pragma once

#include "core/data/batch.h"
#include "core/model/time.h"

namespace penstock {

/// Gives the values of two columns, whose types may differ, texts that are equal just where the values are:
/// `1.50` and `1.5`, `true` and `1`, an instant and its time in the pipeline's zone.
class ComparableText {
public:
    ComparableText(const Column& one, const Column& other, const TimeZone& zone);

    /// Rewrites the text that either column's codec gave.
    void apply(std::string& text) const;

private:
    enum class Form { AsItIs, Number, Time };

    Form m_form = Form::AsItIs;
    TimeZone m_zone;
};

} // namespace penstock
