#include "plugins/counters/store/rows.h"

#include "core/model/text.h"

namespace penstock::counters {
namespace {

// A row has one column, named for its format, whose text needs no escapes:
//   head   STAMP;FIRST;LAST;FIGURES;START;WINDOWS;FIGURES;USERS;…
//   page   STAMP;START;HAS_MORE_USERS;FIGURES;USERS;…
//   users  USERS;
// FIGURES are SERIES=AMOUNT,… with a comma after each.
constexpr std::string_view opening = R"({"v1":")";
constexpr std::string_view closing = R"("})";

class RowWriter {
public:
    RowWriter() {
        m_text.clear();
        m_text.append(opening);
    }

    RowWriter& operator<<(Amount number) {
        appendInteger(m_text, number);
        return endField();
    }
    RowWriter& operator<<(const Sketch& users) {
        users.appendTo(m_text);
        return endField();
    }
    RowWriter& operator<<(const Figures& figures) {
        for (const auto& [series, amount] : figures) {
            appendInteger(m_text, series);
            m_text.append('=');
            appendInteger(m_text, amount);
            m_text.append(',');
        }
        return endField();
    }

    std::string finish() {
        m_text.append(closing);
        return std::string(m_text.view());
    }

private:
    static TextBuffer& buffer() {
        thread_local TextBuffer text;
        return text;
    }
    RowWriter& endField() {
        m_text.append(';');
        return *this;
    }

    TextBuffer& m_text = buffer();
};

/// After a fault it gives zeros, and `finish` fails.
class RowReader {
public:
    explicit RowReader(std::string_view row)
        : m_isGood(row.size() > opening.size() + closing.size() && row.starts_with(opening) &&
                   row.ends_with(closing)),
          m_rest(m_isGood ? row.substr(opening.size(), row.size() - opening.size() - closing.size()) : "") {}

    bool hasMore() const { return m_isGood && !m_rest.empty(); }

    template <typename Number>
    Number number(char end = ';') {
        Number value{};
        const auto [next, error] = std::from_chars(m_rest.begin(), m_rest.end(), value);
        m_isGood = m_isGood && error == std::errc() && next != m_rest.end() && *next == end;
        m_rest = m_isGood ? std::string_view(next + 1, m_rest.end()) : "";
        return value;
    }

    Figures figures() {
        Figures figures;
        figures.reserve(4);
        while (hasMore() && m_rest.front() != ';') {
            const auto series = number<SeriesId>('=');
            figures.push_back({series, number<Amount>(',')});
        }
        field();
        return figures;
    }

    Sketch users() {
        auto users = Sketch::parse(field());
        m_isGood = m_isGood && users;
        return std::move(users).value_or(Sketch());
    }

    template <typename Row>
    Result<Row> finish(Row row) const {
        return m_isGood && m_rest.empty() ? Result<Row>(std::move(row)) : damagedRow();
    }

private:
    std::string_view field() {
        const std::string_view text = m_rest.substr(0, m_rest.find(';'));
        m_isGood = m_isGood && text.size() < m_rest.size();
        m_rest = m_isGood ? m_rest.substr(text.size() + 1) : "";
        return text;
    }

    bool m_isGood;
    std::string_view m_rest;
};

} // namespace

int pageNumber(Window window, Minute start) {
    constexpr std::array minutesPerPage{60, 24 * 60, 32 * 24 * 60};
    return start / minutesPerPage[std::to_underlying(window)];
}

std::string pageKey(std::string_view headKey, int number) {
    return fmt::format("{} p{}", headKey, number);
}

std::string usersKey(std::string_view headKey, std::optional<Minute> start) {
    return start ? fmt::format("{} u{}", headKey, *start) : fmt::format("{} u", headKey);
}

Result<Head> parseHead(const StoredRow& row) {
    if (!row) {
        return Head();
    }
    RowReader in(*row);
    Head head{in.number<FlushNumber>(), in.number<Minute>(), in.number<Minute>(), in.figures()};
    while (in.hasMore()) {
        head.waiting.push_back({in.number<Minute>(), in.number<WindowSet>(), in.figures(), in.users()});
    }
    return in.finish(std::move(head));
}

Result<Page> parsePage(const StoredRow& row) {
    if (!row) {
        return Page();
    }
    RowReader in(*row);
    Page page{in.number<FlushNumber>()};
    while (in.hasMore()) {
        Page::Cell& cell = page.cells[in.number<Minute>()];
        cell.hasMoreUsers = in.number<int>() != 0;
        cell.figures = in.figures();
        cell.users = in.users();
    }
    return in.finish(std::move(page));
}

Result<Sketch> parseUsers(const StoredRow& row) {
    if (!row) {
        return Sketch();
    }
    RowReader in(*row);
    return in.finish(in.users());
}

std::string toRow(const Head& head) {
    RowWriter out;
    out << head.stamp << head.first << head.last << head.totals;
    for (const Tally& tally : head.waiting) {
        out << tally.start << tally.windows << tally.figures << tally.users;
    }
    return out.finish();
}

std::string toRow(const Page& page) {
    RowWriter out;
    out << page.stamp;
    for (const auto& [start, cell] : page.cells) {
        out << start << (cell.hasMoreUsers ? 1 : 0) << cell.figures << cell.users;
    }
    return out.finish();
}

std::string toRow(const Sketch& users) {
    return (RowWriter() << users).finish();
}

Failure damagedRow() {
    return fitForAlerts(
        fail("a row of the counter is damaged, or was written by a newer version of Penstock"));
}

} // namespace penstock::counters
