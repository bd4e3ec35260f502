"""Every `yaml` block of the manual passes Penstock and an editor.

A block may be a file, some of its keys, or just connections, tasks or rules. It may name things that it does not show.
"""

import json
import re
import textwrap
import unittest

import editor
from product import Project, blocks_of, pages

FILES = {"project": "penstock.yaml", "pipeline": "pipelines/page.yaml", "calendar": "calendar.yaml"}
NOT_SHOWN = re.compile(
    r"there is no (connection|counter|folder|pipeline|task) |is not under `|(calendar|sql_file): .*No such file"
)
# Tasks whose connection or table is found are checked further.
SETTINGS = """
connections: {shop: {type: mysql, host: h, user: u, database: d}, fast: {type: redis, servers: ["h:1"]}}
served: {"*.*": {key: id}}
"""


def below(heading, text):
    return f"{heading}\n{textwrap.indent(text, '      ')}"


class ManualYaml(unittest.TestCase):
    def setUp(self):
        self.home = Project(self)
        self.home.call("init")

    def schema(self, kind):
        return self.home.folder / f".schemas/{kind}.json"

    def as_file(self, text):
        """The kind of file that the block belongs in, and the whole of such a file."""
        parsed = editor.parse(text)
        if isinstance(parsed, list):
            return "pipeline", below("tasks:\n a:\n  check:\n   table: t\n   rules:", text)
        for kind in FILES:
            if parsed.keys() <= json.loads(self.schema(kind).read_text())["properties"].keys():
                lacks_tasks = kind == "pipeline" and "tasks" not in parsed
                return kind, text + ("tasks: {a: {run: x}}" if lacks_tasks else "")
        if all(isinstance(entry, dict) and "type" in entry for entry in parsed.values()):
            return "project", below("connections:", text)
        return "pipeline", below("tasks:", text)

    def test_blocks(self):
        blocks = [block for page in pages() for block in blocks_of(page) if block.language in ("yaml", "yml")]
        self.assertGreater(len(blocks), 30)
        for block in blocks:
            with self.subTest(block.place):
                kind, text = self.as_file(block.text)
                project = Project(self)
                project.write("penstock.yaml", SETTINGS)
                project.write(FILES[kind], text)
                if kind == "calendar":
                    project.write(
                        FILES["pipeline"], "schedule: every 1h\ncalendar: calendar.yaml\ntasks: {a: {run: x}}"
                    )
                self.assertEqual([line for line in project.problems() if not NOT_SHOWN.search(line)], [])
                self.assertEqual(editor.complaints(self.schema(kind), text), [])


if __name__ == "__main__":
    unittest.main()
