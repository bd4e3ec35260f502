#include "core/model/text.h"
#include "tests/plugins/sources/source_fixture.h"

#include <rapidcheck.h>

namespace penstock {
namespace {

using SourceRoundTrip = SourceFixture;

std::string pickText() {
    const auto piece = rc::gen::element<std::string>("a", "7", " ", ",", ";", "\t", "|", "\"", "\n", "\r",
                                                     "#", "\\", "上", "😀", "longer than twelve bytes");
    return join(*rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(piece)), "");
}

std::string pickDigits(int most) {
    return *rc::gen::container<std::string>(*rc::gen::inRange(1, most + 1),
                                            rc::gen::elementOf(std::string("00123456789")));
}

std::string csvField(const std::optional<std::string>& value, char delimiter) {
    if (!value) {
        return {};
    }
    const bool needsQuotes = value->empty() || value->front() == '"' ||
                             value->find_first_of({delimiter, '\n', '\r'}) != std::string::npos;
    return needsQuotes || *rc::gen::arbitrary<bool>() ? '"' + replaceAll(*value, "\"", "\"\"") + '"' : *value;
}

// The digits without zeros at either end, and the power of ten of the first.
std::string valueOf(std::string_view number) {
    const std::string sign = number.starts_with('-') ? "-" : "";
    const auto parts = split(number.substr(sign.size()), 'e');
    const std::string digits = replaceAll(parts[0], ".", "");
    const auto first = digits.find_first_not_of('0');
    if (first == std::string::npos) {
        return "0";
    }
    const auto power = (parts.size() > 1 ? std::stol(std::string(parts[1])) : 0) +
                       std::ssize(split(parts[0], '.')[0]) - static_cast<long>(first);
    return fmt::format("{}{}@{}", sign, digits.substr(first, digits.find_last_not_of('0') + 1 - first),
                       power);
}

TEST_F(SourceRoundTrip, CsvGivesBackWhatWasWritten) {
    EXPECT_TRUE(rc::check([&] {
        const char delimiter = *rc::gen::element(',', ';', '\t', '|');
        const auto lineEnd = *rc::gen::element<std::string>("\n", "\r\n", "\r");
        std::vector<TextRow> rows(*rc::gen::inRange(0, 20), TextRow(3));
        std::string text = fmt::format("a{0}b{0}c", delimiter);
        for (TextRow& row : rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                row[i] = *rc::gen::element(true, true, false) ? std::optional(pickText()) : std::nullopt;
                text += (i == 0 ? lineEnd : std::string(1, delimiter)) + csvField(row[i], delimiter);
            }
        }
        m_project.write("a.csv", *rc::gen::arbitrary<bool>() ? text + lineEnd : text);
        const OpenSource source =
            must(open("a.csv", "empty_rows: keep, columns: {a: string, b: string, c: string}"));
        RC_ASSERT(must(m_database->readAll(source.files.select)) == rows);
    }));
}

TEST_F(SourceRoundTrip, InferredTypesKeepEveryNumber) {
    EXPECT_TRUE(rc::check([&] {
        std::vector<std::vector<std::string>> rows(2, std::vector<std::string>(8));
        std::string text = "a,b,c,d,e,f,g,h\n";
        for (auto& row : rows) {
            for (std::string& number : row) {
                number = *rc::gen::element<std::string>("", "-") +
                         *rc::gen::element<std::string>("0", "9", "1" + pickDigits(24));
                number += *rc::gen::arbitrary<bool>() ? "." + pickDigits(24) : "";
                number += *rc::gen::element(true, false, false)
                              ? fmt::format("e{:+}", *rc::gen::inRange(-30, 30))
                              : "";
            }
            text += join(row, ",") + "\n";
        }
        m_project.write("a.csv", text);
        const auto read = must(m_database->readAll(must(open("a.csv")).files.select));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (std::size_t i = 0; i < rows[row].size(); ++i) {
                RC_ASSERT(valueOf(read.at(row).at(i).value()) == valueOf(rows[row][i]));
            }
        }
    }));
}

} // namespace
} // namespace penstock
