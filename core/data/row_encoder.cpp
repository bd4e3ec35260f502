#include "core/data/row_encoder.h"

#include "core/model/text.h"

#include <algorithm>
#include <set>

namespace penstock {

Result<RowEncoder> RowEncoder::create(std::span<const Column> columns,
                                      std::span<const std::string> keyColumns) {
    RowEncoder encoder;
    for (const auto& name : keyColumns) {
        const auto index = TRY(positionOfColumn(columns, name));
        encoder.m_key.push_back({index, columns[index].codec, {}});
    }
    std::set<std::string_view> names;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (!names.insert(columns[index].name).second) {
            return invalid("two columns are named {}", excerpt(columns[index].name));
        }
        if (std::ranges::find(encoder.m_key, index, &Field::column) == encoder.m_key.end()) {
            TextBuffer name;
            name.appendJsonString(columns[index].name);
            encoder.m_others.push_back({index, columns[index].codec, fmt::format(",{}:", name.view())});
        }
    }
    return encoder;
}

bool RowEncoder::appendKey(const Batch& batch, std::int64_t row, TextBuffer& out) const {
    for (const Field& part : m_key) {
        const ArrowArray& array = batch.column(part.column);
        if (part.codec.isNull(array, row)) {
            return false;
        }
        if (&part != m_key.data()) {
            out.append('_');
        }
        part.codec.appendText(array, row, out);
    }
    return true;
}

Result<void> RowEncoder::appendRow(const Batch& batch, std::int64_t row, RowBlock& block) const {
    TextBuffer& out = block.buffer();
    if (!appendKey(batch, row, out)) {
        return refuse("a row has a NULL key");
    }
    block.endKey();
    out.append('{');
    std::size_t commaToSkip = 1;
    for (const Field& field : m_others) {
        const ArrowArray& array = batch.column(field.column);
        if (!field.codec.isNull(array, row)) {
            out.append(std::string_view(field.label).substr(std::exchange(commaToSkip, 0)));
            field.codec.appendQuoted(array, row, out);
        }
    }
    out.append('}');
    block.endValue();
    return {};
}

} // namespace penstock
