"""An editor passes whatever Penstock passes, and flags what a schema can know to be wrong."""

import unittest

import editor
from product import SOURCE, Project

ACCEPTED = {
    "project": [
        "",
        "connections:\nserved:\nplugins:\nalerts: {routes: }\nserving:",
        "slots: '16'\nsamples: 007\npools: {1: 2}",
        "served: {t: {key: [7, 007, true, 1.5], public: 'TRUE', lossy: tRue, family: 1}}",
        "connections: {1: {type: mysql, host: 1, port: '3306', user: 007, database: false, password: {env: 1}}}",
        "connections: {warehouse: {type: warehouse}, h: {type: hive, host: h, session: {a: 1, b: true}}}",
        "sources: {t: {path: 2024, nulls: [0, -1], delimiter: 1}}",
        "probes: {p: {run: true, max: {depth: 0.5}}}",
        "channels: {a: {type: webhook, url: {env: URL}, headers: {X-Try: 1, X-Key: {file: key}}}}",
    ],
    "pipeline": [
        "tasks: {1: {run: true}, b: {needs: 1, run: [sleep, 0.5], env: {A: 1, B: {env: B}}}}",
        "params: {a: 1, b: , c: no}\ndefaults:\ntasks: {a: {run: x, needs: , for_each: {n: [1, 01, 1.0]}}}",
        "schedule: every 1h\nstart_date: 2027-01-01\ndeadline: 08:00\ntasks: {a: {run: x, timeout: 1h30m}}",
        "tasks: {a: &a {run: x, retries: '2'}, b: {<<: *a, retries: 3}}",
        """tasks: {a: {check: {table: t, rules: [{null_rate: {column: 1, max: 0}}, {range: {column: a, min: -0.5}},
            {values: {column: a, in: [1, true, null]}}, {pattern: {column: a, regex: '\\pL(?P<x>a)'}}]}}}""",
        "tasks: {a: {transfer: {from: t, to: t, tolerate: 5}}}",
    ],
}

REFUSED = {
    "project": [
        "slot: 1",
        "slots: many",
        "slots: 1.5",
        "slots: 1001",
        "served: {t: }",
        "served: {t: {key: id, public: yes}}",
        "connections: {a: {type: rediss}}",
        "connections: {a: {type: memcached}}",
        "connections: {a: {type: redis, servers: ['h:1'], host: h}}",
        "connections: {a: {type: redis, servers: ['h:1'], password: plain}}",
        "connections: {a: {type: redis, servers: ['h:1'], password: {vault: x}}}",
    ],
    "pipeline": [
        "",
        "tasks: {a: {run: x, need: b}}",
        "tasks: {a: {run: {x: y}}}",
        "tasks: {a: {transfer: {from: t}}}",
        "tasks: {a: {transfer: {from: t, to: t, mode: merge}}}",
        "tasks: {a: {check: {table: t, rules: [{rows: {min: 1}}]}}}",
    ],
}


class Schemas(unittest.TestCase):
    def verdicts(self, kind, text):
        project = Project(self)
        project.write("penstock.yaml", "served: {t: {key: id}}")
        project.write("penstock.yaml" if kind == "project" else "pipelines/p.yaml", text)
        project.call("schemas")
        return project.problems(), editor.complaints(project.folder / f".schemas/{kind}.json", text)

    def test_both_accept(self):
        for kind, texts in ACCEPTED.items():
            for text in texts:
                with self.subTest(text):
                    self.assertEqual(self.verdicts(kind, text), ([], []))

    def test_both_refuse(self):
        for kind, texts in REFUSED.items():
            for text in texts:
                with self.subTest(text):
                    self.assertNotIn([], self.verdicts(kind, text))

    def test_init_ties_each_file_of_each_example_to_a_schema_that_it_passes(self):
        for example in (SOURCE / "resources/examples").iterdir():
            project = Project(self)
            project.call("init", "--example", example.name)
            self.assertEqual(project.problems(), [])
            for file in [project.folder / "penstock.yaml", *project.folder.glob("pipelines/*")]:
                with self.subTest(example=example.name, file=file.name):
                    self.assertEqual(editor.complaints(editor.schema_named_in(file), file.read_text()), [])


if __name__ == "__main__":
    unittest.main()
