#include "core/data/batch.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {

Result<Column> Column::of(const std::string& name, const std::string& format) {
    ArrowSchema type{};
    type.name = name.c_str();
    type.format = format.c_str();
    ValueCodec codec = TRY(ValueCodec::forType(type));
    return Column{name, std::move(codec), format};
}

Result<std::vector<Column>> columnsOf(const ArrowSchema& schema) {
    std::vector<Column> columns;
    for (const ArrowSchema* child : std::span(schema.children, schema.n_children)) {
        ValueCodec codec = TRY(ValueCodec::forType(*child));
        const bool isIndexed = child->dictionary != nullptr;
        const ArrowSchema& values = isIndexed ? *child->dictionary : *child;
        auto children = TRY(columnsOf(values));
        columns.push_back({child->name != nullptr ? child->name : "", std::move(codec), values.format,
                           isIndexed ? child->format : "", std::move(children)});
    }
    return columns;
}

Result<std::size_t> findColumnName(std::span<const std::string> names, std::string_view name) {
    auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        found = std::ranges::find_if(names,
                                     [&](const std::string& one) { return equalsIgnoringCase(one, name); });
    }
    if (found != names.end()) {
        return found - names.begin();
    }
    return invalid("there is no column {}{}", excerpt(name), suggestion(name, names));
}

Batch::~Batch() {
    if (m_rows.release != nullptr) {
        m_rows.release(&m_rows);
    }
}

TextRow textRow(std::span<const Column> columns, const Batch& batch, std::int64_t row) {
    TextRow texts(columns.size());
    TextBuffer text;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i].codec.isNull(batch.column(i), row)) {
            text.clear();
            columns[i].codec.appendText(batch.column(i), row, text);
            texts[i] = text.view();
        }
    }
    return texts;
}

Result<std::vector<TextRow>> readAllRows(BatchReader& reader) {
    std::vector<TextRow> rows;
    while (const auto batch = TRY(reader.next())) {
        for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
            rows.push_back(textRow(reader.columns(), *batch, row));
        }
    }
    return rows;
}

Result<std::int64_t> drain(BatchReader& reader) {
    std::int64_t rows = 0;
    while (const auto batch = TRY(reader.next())) {
        rows += batch->rowCount();
    }
    return rows;
}

} // namespace penstock
