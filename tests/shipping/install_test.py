"""The installed tree, once it has been moved, and a plugin built against it."""

import os
import pathlib
import re
import shutil
import unittest

import editor
from product import BUILD, Project, run

CMAKE = pathlib.Path(os.environ["CMAKE"])
# Always the same, so that a compiler's cache serves the next run.
WORK = BUILD / "tests/installed"
PREFIX = WORK / "moved here"
PROGRAM = PREFIX / "bin/penstock"
EXAMPLE = WORK / "example"


def setUpModule():
    shutil.rmtree(WORK, ignore_errors=True)
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    run(CMAKE, "--install", BUILD, "--prefix", WORK / "first")
    (WORK / "first").rename(PREFIX)


class Installed(unittest.TestCase):
    def morning(self):
        project = Project(self, PROGRAM)
        project.call("init", "--example", "morning")
        return project

    def test_has_all_that_was_built(self):
        for folder, pattern in ("bin", "penstock*"), ("lib/penstock", "**/*.so*"):
            built, installed = (
                {file.relative_to(root) for file in (root / folder).glob(pattern)} for root in (BUILD, PREFIX)
            )
            self.assertEqual(installed, built)

    def test_takes_its_own_libraries(self):
        own = {file.name for file in PREFIX.glob("lib/penstock/*.so*")}
        for file in {*PREFIX.glob("bin/*"), *PREFIX.glob("lib/penstock/**/*.so")} - {
            PREFIX / "bin/penstock-shim"
        }:
            # A program has loaded GCC's runtime before it asks for DuckDB.
            for name, path in (
                re.findall(r"(\S+) => (.*)", run("ldd", file)) if file.name != "libduckdb.so" else []
            ):
                self.assertEqual(
                    path.startswith(str(PREFIX)), name in own, f"{file} takes {name} from {path}"
                )

    def test_runs_the_example(self):
        project = self.morning()
        project.call("run", "morning")
        self.assertIn('"visits"', project.call("get", "bi.user_profile", "7_1"))
        project.call("doctor")
        run(PREFIX / "bin/penstock-gui", "--version", env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})

    def test_manual_page_has_every_listed_command_and_option(self):
        page = run(
            "man",
            "--warnings",
            "--local-file",
            PREFIX / "share/man/man1/penstock.1",
            env=os.environ | {"MANWIDTH": "999"},
        )
        self.assertNotIn("warning:", page)
        commands = re.findall(r"^  ([a-z]+)  ", run(PROGRAM, "--help"), re.MULTILINE)
        self.assertIn("doctor", commands)
        for command in commands:
            self.assertRegex(page, rf"\n {{7}}{command}\s")
            for option in re.findall(
                r"^  (?:\S+,)?(--[a-z-]+)", run(PROGRAM, command, "--help"), re.MULTILINE
            ):
                self.assertIn(option, page + "--help")
        self.assertIn("token add NAME", page)
        self.assertNotIn("ORDER", page)

    def test_bash_completes(self):
        project = self.morning()
        script = """source /usr/share/bash-completion/bash_completion; source "$1"; shift
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"; COMP_POINT=${#COMP_LINE}
            _penstock "$1"; echo -n "${COMPREPLY[*]}"
        """
        for line, expected in {
            "va": "validate",
            "wor": "",
            "token ": "add list revoke",
            "run ": "morning",
            "run --date 2027-01-01 m": "morning",
            "run morning --da": "--date",
            "logs morning p": "profile publish",
            "get ": "bi.user_profile",
            "query --connection ": "embedded warehouse",
            "quality --acc": "--accept",
            "backup ": "",
        }.items():
            words = [PROGRAM, "-C", project.folder, *line.split(" ")]
            completion = PREFIX / "share/bash-completion/completions/penstock"
            self.assertEqual(run("bash", "-c", script, "bash", completion, *words), expected, line)


class Sdk(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        source = PREFIX / "share/doc/penstock/examples/folder_store"
        run(CMAKE, "-G", "Ninja", "-S", source, "-B", EXAMPLE, f"-DCMAKE_PREFIX_PATH={PREFIX}")
        run(CMAKE, "--build", EXAMPLE, "--parallel", "2")

    def project_with(self, plugin):
        project = Project(self, PROGRAM)
        (project.folder / "plugins").mkdir()
        (project.folder / "plugins/folder_store.so").write_bytes(plugin)
        project.write(
            "pipelines/p.yaml", "tasks: {a: {transfer: {from: {query: 'SELECT 7 AS id, 8 AS n'}, to: t}}}"
        )
        project.write(
            "penstock.yaml",
            "plugins: [plugins]\nconnections: {f: {type: folder, path: rows}}\nserved: {t: {store: f, key: id}}",
        )
        return project

    def test_headers_include_only_what_is_installed(self):
        headers = list(PREFIX.glob("include/penstock/**/*.h"))
        self.assertGreater(len(headers), 20)
        for header in headers:
            for included in re.findall(r'#include "(.*)"', header.read_text()):
                self.assertTrue(
                    (PREFIX / "include/penstock" / included).exists(), f"{header} needs {included}"
                )

    def test_example_passes_the_conformance_suite(self):
        # Its 60,000 small files take minutes on a busy disk.
        in_memory = os.environ | {"TMPDIR": "/dev/shm"}
        report = run(CMAKE.with_name("ctest"), "--test-dir", EXAMPLE, "--verbose", env=in_memory)
        self.assertRegex(report, r"\[  PASSED  \] \d\d+ tests")

    def test_example_serves_a_project_and_joins_its_schema(self):
        project = self.project_with((EXAMPLE / "plugins/folder_store.so").read_bytes())
        project.call("run", "p")
        self.assertEqual(project.call("get", "t", "7"), '{"n":"8"}\n')
        project.call("schemas")
        schema = project.folder / ".schemas/project.json"
        self.assertEqual(editor.complaints(schema, (project.folder / "penstock.yaml").read_text()), [])
        self.assertIn(
            "'path' is a required", editor.complaints(schema, "connections: {f: {type: folder}}")[0]
        )

    def test_plugin_for_another_version_is_refused_and_fails_only_its_users(self):
        plugin = (EXAMPLE / "plugins/folder_store.so").read_bytes()
        current = re.search(rb"penstock\.Plugin/\d", plugin)[0]
        project = self.project_with(plugin.replace(current, b"penstock.Plugin/0"))
        reason = (
            f'folder_store.so was built for "penstock.Plugin/0", and this Penstock takes "{current.decode()}"'
        )
        self.assertIn(reason, project.call("run", "p", status=2))

        project.write("penstock.yaml", "plugins: [plugins]")
        project.write("pipelines/p.yaml", "tasks: {a: {its_kind: {}}}")
        self.assertIn(reason, project.call("run", "p", status=2))

        project.write("pipelines/p.yaml", "tasks: {a: {sql: SELECT 1}}")
        project.call("run", "p")
        self.assertIn(reason, project.call("doctor"))


if __name__ == "__main__":
    unittest.main()
