#include "core/project/reading/yaml.h"

#include "core/model/text.h"

#include <QByteArrayView>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_map>

namespace penstock {
namespace {

constexpr std::size_t deepest = 64;
// Counted after aliases are expanded, which is where a small file can become huge.
constexpr std::size_t mostBytesExpanded = 128 << 20;

/// Builds a Setting from the parser's events. Like the parser, it stops by throwing.
class SettingBuilder : public YAML::EventHandler {
public:
    explicit SettingBuilder(Problems& problems) : m_problems(problems) {}

    Setting takeRoot() { return std::move(m_root); }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        add({{.line = mark.line + 1}}, anchor);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        if (const auto plain = requirePlainText(value); !plain) {
            throw YAML::Exception(mark, plain.error().message);
        }
        if (tag.starts_with('!') && tag.size() > 1) {
            throw YAML::Exception(mark, "a value that starts with ! needs quotes");
        }
        add({{.kind = Setting::Kind::Scalar, .text = value, .quoted = tag != "?", .line = mark.line + 1},
             sizeof(Setting) + value.size()},
            anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = m_anchors.find(anchor);
        if (found == m_anchors.end() || found->second.depth + m_open.size() > deepest) {
            throw YAML::Exception(mark, "an alias refers to itself, or nests too deeply");
        }
        spend(found->second.bytes, mark.line + 1);
        add(found->second, YAML::NullAnchor);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Setting::Kind::List, mark, anchor);
    }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Setting::Kind::Map, mark, anchor);
    }

    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Node {
        Setting setting;
        std::size_t bytes = sizeof(Setting);
        std::size_t depth = 0;
    };

    struct Container {
        Node node;
        YAML::anchor_t anchor;
        std::optional<Setting> key{}; ///< Awaiting its value.
        std::unordered_map<std::string, int> keyLines{};
        std::vector<Setting> merged{};
    };

    void spend(std::size_t bytes, int line) {
        m_spent += bytes;
        if (m_spent > mostBytesExpanded) {
            YAML::Mark mark;
            mark.line = line - 1;
            throw YAML::Exception(
                mark, fmt::format("with its aliases expanded, the file is past the limit of {} MiB",
                                  mostBytesExpanded >> 20));
        }
    }

    void open(Setting::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (m_open.size() >= deepest) {
            throw YAML::Exception(mark,
                                  fmt::format("the file nests deeper than the limit of {} levels", deepest));
        }
        if (!m_open.empty() && m_open.back().node.setting.isMap() && !m_open.back().key) {
            throw YAML::Exception(
                mark, "a key must be plain text; a value that starts with {{ needs quotes around it");
        }
        m_open.push_back({{{.kind = kind, .line = mark.line + 1}}, anchor});
    }

    void close() {
        Container container = std::move(m_open.back());
        m_open.pop_back();
        for (Setting& entry : container.merged) {
            if (container.keyLines.try_emplace(entry.key, entry.line).second) {
                container.node.setting.children.push_back(std::move(entry));
            }
        }
        add(std::move(container.node), container.anchor);
    }

    void add(Node node, YAML::anchor_t anchor) {
        spend(sizeof(Setting), node.setting.line);
        if (anchor != YAML::NullAnchor) {
            spend(node.bytes, node.setting.line);
            m_anchors[anchor] = node;
        }
        if (m_open.empty()) {
            if (node.setting && m_root) {
                m_problems.add(node.setting.line, "a file holds one YAML document, and this is a second");
            } else if (node.setting) {
                m_root = std::move(node.setting);
            }
            return;
        }
        Container& parent = m_open.back();
        parent.node.bytes += node.bytes;
        parent.node.depth = std::max(parent.node.depth, node.depth + 1);
        if (parent.node.setting.isList()) {
            parent.node.setting.children.push_back(std::move(node.setting));
        } else if (auto key = std::exchange(parent.key, std::nullopt)) {
            addEntry(parent, *key, std::move(node.setting));
        } else {
            parent.key = std::move(node.setting);
        }
    }

    void addEntry(Container& map, const Setting& key, Setting value) {
        if (key.text == "<<" && !key.quoted) {
            for (Setting& source : value.isList() ? std::span(value.children) : std::span(&value, 1)) {
                if (!source.isMap()) {
                    m_problems.add(key.line, "<< merges maps only");
                    return;
                }
                std::ranges::move(source.children, std::back_inserter(map.merged));
            }
            return;
        }
        if (const auto [first, isNew] = map.keyLines.try_emplace(key.text, key.line); !isNew) {
            m_problems.add(key.line, fmt::format("{} is given twice; the first is on line {}",
                                                 excerpt(key.text), first->second));
            return;
        }
        value.key = key.text;
        value.line = key.line;
        map.node.setting.children.push_back(std::move(value));
    }

    Problems& m_problems;
    Setting m_root;
    std::vector<Container> m_open;
    std::map<YAML::anchor_t, Node> m_anchors;
    std::size_t m_spent = 0;
};

// yaml-cpp lets the end of the file close a quote, which would turn the tasks after it into one string.
// Anything that follows such a quote lands inside it, so a marker shows whether one is open.
constexpr std::string_view endMarker = "\n---\n";

std::string hintFor(const std::string& text, const YAML::Exception& exception) {
    const auto lines = split(text, '\n');
    const auto line = lines[std::clamp<std::ptrdiff_t>(exception.mark.line, 0, std::ssize(lines) - 1)];
    if (line.substr(0, line.find_first_not_of(" \t")).contains('\t')) {
        return "; indent with spaces, not tabs";
    }
    const auto before = lines[std::clamp<std::ptrdiff_t>(exception.mark.line - 1, 0, std::ssize(lines) - 1)];
    if (fmt::format("{}{}", before, line).contains("\u00A0")) {
        return "; this line or the one above has a no-break space, as text copied from a web page does";
    }
    if (line.contains("{{") || exception.msg == YAML::ErrorMsg::MAP_VALUE) {
        return "; check the indentation, and put quotes around a value that holds {{ or \": \"";
    }
    return {};
}

} // namespace

std::string withPlainLineBreaks(std::string_view text) {
    return replaceAll(replaceAll(text, "\r\n", "\n"), "\r", "\n");
}

Result<void> requirePlainText(std::string_view text) {
    if (!QByteArrayView(text).isValidUtf8() || text.contains('\0')) {
        return invalid("the text is not UTF-8, or holds a NUL byte");
    }
    return {};
}

std::optional<Setting> parseYaml(const std::string& text, Problems& problems) {
    std::istringstream stream(text + std::string(endMarker.substr(text.ends_with('\n') ? 1 : 0)));
    const int lineCount = static_cast<int>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1);
    SettingBuilder builder(problems);
    try {
        YAML::Parser parser(stream);
        // At a stray comma, yaml-cpp reports empty documents for ever.
        constexpr int mostDocuments = 8;
        for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
            if (documents == mostDocuments) {
                problems.add(1, "not valid YAML: a file holds one document, with no comma outside brackets");
                return std::nullopt;
            }
        }
    } catch (const YAML::ParserException& exception) {
        const bool isOpenQuote = exception.msg == YAML::ErrorMsg::DOC_IN_SCALAR;
        problems.add(std::min(exception.mark.line + 1, lineCount),
                     "not valid YAML: " + (isOpenQuote ? "a quote is never closed"
                                                       : exception.msg + hintFor(text, exception)));
        return std::nullopt;
    } catch (const YAML::Exception& exception) {
        problems.add(exception.mark.line + 1, exception.msg);
        return std::nullopt;
    }
    return builder.takeRoot();
}

std::optional<Setting> readYamlFile(const Path& path, Problems& problems) {
    const auto text = readFile(path, largestProjectFile);
    if (!text) {
        problems.add(1, text.error().message);
        return std::nullopt;
    }
    if (!requirePlainText(*text)) {
        const auto lines = split(*text, '\n');
        const auto bad =
            std::ranges::find_if(lines, [](std::string_view line) { return !requirePlainText(line); });
        problems.add(static_cast<int>(bad - lines.begin()) + 1,
                     "the file is not UTF-8 text; save it as UTF-8");
        return std::nullopt;
    }
    // To YAML a lone CR is a line break too.
    return parseYaml(withPlainLineBreaks(*text), problems);
}

} // namespace penstock
