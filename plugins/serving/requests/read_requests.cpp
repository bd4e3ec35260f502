#include "core/model/json.h"
#include "core/model/text.h"
#include "plugins/serving/requests/request.h"

namespace penstock::requests {
namespace {

constexpr std::size_t mostColumns = 2000;
// A batch's rows may be far larger than the table's usual ones, so its slices start small.
constexpr std::size_t firstSlice = 20;

/// Reads a batch a slice at a time, so that neither the store nor this process holds much of it at once.
class BatchRead : public std::enable_shared_from_this<BatchRead> {
public:
    BatchRead(const Request& request, std::vector<std::string> keys, std::span<const std::string> columns)
        : m_table(request.table),
          m_exchange(request.exchange),
          m_keys(std::move(keys)),
          m_picker(columns, m_table.settings().key, m_table.settings().limits.bodyBytes) {}

    void goOn() {
        if (m_done == m_keys.size()) {
            m_table.answer(*m_exchange, {200, std::move(m_answer += "]}")});
        } else if (m_exchange->client) {
            const auto slice = std::span(m_keys).subspan(
                m_done,
                std::min({m_table.reader().keysPerCall(), firstSlice + m_done, m_keys.size() - m_done}));
            m_table.reader().read(slice, [self = shared_from_this()](const Result<Reader::Rows>& rows) {
                const auto added = rows ? self->add(*rows) : Failure(rows.error());
                added ? self->goOn() : self->m_table.fail(*self->m_exchange, added.error());
            });
        }
    }

private:
    Result<void> add(Reader::Rows rows) {
        const ServedTable& table = m_table.settings();
        for (const auto& row : rows) {
            const std::string& key = m_keys[m_done];
            m_table.meter()->countRead(key);
            m_answer += m_done++ > 0 ? "," : "";
            if (row) {
                TRY(m_picker.append(key, *row, m_answer));
            } else {
                m_answer += "null";
            }
            if (m_answer.size() > table.limits.bodyBytes) {
                return refuse("an answer from {} may have {} bytes; ask for fewer keys or columns",
                              table.name, grouped(static_cast<std::int64_t>(table.limits.bodyBytes)));
            }
        }
        return {};
    }

    Table& m_table;
    ExchangePtr m_exchange;
    std::vector<std::string> m_keys;
    RowPicker m_picker;
    std::size_t m_done = 0;
    std::string m_answer = "{\"rows\":[";
};

Result<std::vector<std::string>> textsIn(const Json& list, std::string_view name) {
    if (!list.is_array()) {
        return invalid("`{}` must be an array", name);
    }
    std::vector<std::string> texts;
    for (const Json& item : list.get_array()) {
        if (!item.is_string() && !item.is_int64() && !item.is_uint64()) {
            return invalid("each of `{}` must be a string or a whole number, and {} is not", name,
                           excerpt(toText(item)));
        }
        texts.push_back(item.is_string() ? std::string(item.get_string()) : toText(item));
    }
    return texts;
}

} // namespace

Result<void> getRow(Request& request) {
    Table& table = request.table;
    const auto columns = request.takeColumns();
    TRY(request.checkAllTaken());
    auto picker = columns.empty() ? nullptr
                                  : std::make_unique<RowPicker>(columns, table.settings().key,
                                                                table.settings().limits.bodyBytes);
    table.meter()->countRead(request.key);
    auto take = [&table, exchange = request.exchange, key = picker ? request.key : "",
                 picker = std::move(picker)](const Result<Reader::Rows>& rows) {
        if (rows && !rows->front()) {
            table.answer(*exchange, noSuchRow(table.settings()));
            return;
        }
        HttpResponse response;
        response.body.reserve(rows ? rows->front()->size() : 0);
        const auto picked =
            rows ? (picker ? *picker : table.picker()).append(key, *rows->front(), response.body)
                 : Failure(rows.error());
        picked ? table.answer(*exchange, std::move(response)) : table.fail(*exchange, picked.error());
    };
    table.reader().readOne(std::move(request.key), std::move(take));
    return {};
}

Result<void> getRows(Request& request) {
    const ServedTable& table = request.table.settings();
    auto columns = request.takeColumns();
    TRY(request.checkAllTaken());
    const auto body = parseJson(request.http.body);
    if (!body) {
        return invalid("the body is {}", body.error().message);
    }
    if (!body->is_object() || !body->get_object().contains("keys")) {
        return invalid(R"(the body must be like {{"keys": ["a", "b"]}})");
    }
    std::vector<std::string> keys;
    for (const auto& [name, value] : body->get_object()) {
        if (name != "keys" && name != "columns") {
            return invalid("the body takes `keys` and `columns`, not {}", excerpt(name));
        }
        if (name == "keys" || !value.is_null()) {
            (name == "keys" ? keys : columns) = TRY(textsIn(value, name));
        }
    }
    if (keys.size() > table.limits.batchRows || columns.size() > mostColumns) {
        return refuse("a batch for {} may have {} and {}", table.name,
                      counted(static_cast<std::int64_t>(table.limits.batchRows), "key"),
                      counted(mostColumns, "column"));
    }
    std::make_shared<BatchRead>(request, std::move(keys), columns)->goOn();
    return {};
}

} // namespace penstock::requests
