#include "core/project/template.h"
#include "tests/support/results.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace penstock {
namespace {

TemplateValues valuesWith(const std::string& parameter) {
    return {Date(2024, 3, 1),
            must(parseInstant("2024-03-01T06:00:00+08:00")),
            must(loadTimeZone("Asia/Shanghai")),
            {{"params.p", parameter}}};
}

std::string sql(std::string_view text) {
    const auto rendered = renderSql(text, valuesWith("o'k"), standardDialect());
    return rendered ? *rendered : rendered.error().message;
}

TEST(Template, TakesAnOffsetAndAFormat) {
    EXPECT_EQ(must(renderText("{{ date - 1d | %Y%m%d }} {{date}} {{ slot + 90m }}", valuesWith(""))),
              "20240229 2024-03-01 2024-03-01T07:30:00+08:00");
}

TEST(Template, ExpandsNothingTwiceAndLeavesOtherBraces) {
    EXPECT_EQ(must(renderText(R"({{ params.p }} {{1,2}} {{.ID}} {{ "{{" }})", valuesWith("{{ date }}"))),
              "{{ date }} {{1,2}} {{.ID}} {{");
}

TEST(Template, BecomesDataInSql) {
    EXPECT_EQ(sql("{{ date }}, {{ date | %Y }}, {{ params.p }}, '%{{ params.p }}%', {{ params.p | ident }} "
                  "-- {{ x }}"),
              R"(DATE '2024-03-01', '2024', 'o''k', '%o''k%', "o'k" -- {{ x }})");
}

TEST(Template, RefusesAPlaceWhereAValueCouldBecomeCode) {
    EXPECT_THAT(sql("t_{{ params.p }}"), testing::HasSubstr("cannot be joined"));
    EXPECT_THAT(sql("E'{{ params.p }}'"), testing::HasSubstr("use plain quotes"));
    EXPECT_THAT(sql("$$ {{ params.p }} $$"), testing::HasSubstr("use plain quotes"));
    EXPECT_THAT(sql("{{ params.q }}"), testing::HasSubstr(R"(did you mean "params.p"?)"));
}

TEST(Template, NoValueChangesTheShapeOfSql) {
    EXPECT_TRUE(rc::check([] {
        const auto value =
            *rc::gen::container<std::string>(rc::gen::elementOf(std::string("'\"\\-/*;$\n{}a ")));
        const std::string text =
            must(renderSql("SELECT {{ params.p }}, 'x{{ params.p }}', \"x{{ params.p }}\"", valuesWith(value),
                           standardDialect()));
        const auto tokens = lexSqlCode(text);
        RC_ASSERT(tokens.size() == 6U);
        RC_ASSERT(tokens[1].unquoted() == value && tokens[3].unquoted() == "x" + value &&
                  tokens[5].unquoted() == "x" + value);
    }));
}

} // namespace
} // namespace penstock
