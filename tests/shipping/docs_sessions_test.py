"""The manual's commands and links.

The `console` blocks of a page are run in one shell, and blocks that name a file are saved as they come. A command must
print the lines that follow it, in which `…` stands for anything, and succeed unless it ends in `# fails`.
"""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import unittest

from product import PROGRAM, SOURCE, Project, blocks_of, pages, run

END = "end of the command: "


def steps_of(page):
    """Each command, with what it should print."""
    for block in blocks_of(page):
        if block.language == "console":
            for step in re.finditer(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE):
                yield step[1], step[2]
        elif block.file:
            yield f"mkdir -p $(dirname {block.file}) && printf %s {shlex.quote(block.text)} >{block.file}", ""


def pattern_of(shown):
    lines = [line for line in shown.splitlines() if line]
    return r"\s*".join(
        ".*".join(r"\s+".join(map(re.escape, re.split(" +", part))) for part in line.split("…"))
        for line in lines
    )


class Manual(unittest.TestCase):
    def own_port(self):
        holder = self.enterContext(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def outputs_of(self, commands):
        script = "".join(f'{command}\necho "{END}$?"\n' for command in commands)
        for port in set(re.findall(r"127\.0\.0\.1:(\d+)", script)):
            script = script.replace(f"127.0.0.1:{port}", f"127.0.0.1:{self.own_port()}")
        folder = Project(self).folder
        environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        with open(folder / ".transcript", "w+") as transcript:
            shell = subprocess.Popen(
                ["bash", "-c", script],
                cwd=folder,
                env=environment,
                stdout=transcript,
                stderr=transcript,
                start_new_session=True,
            )
            try:
                shell.wait(timeout=300)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGTERM)
            transcript.seek(0)
            return re.findall(rf"(.*?){END}(\d+)\n", transcript.read(), re.DOTALL)

    def test_sessions(self):
        with_sessions = [
            page for page in pages() if any(block.language == "console" for block in blocks_of(page))
        ]
        self.assertIn(SOURCE / "docs/tutorial.md", with_sessions)
        for page in with_sessions:
            steps = list(steps_of(page))
            outputs = self.outputs_of(command for command, _ in steps)
            for (command, shown), (printed, status) in zip(steps, outputs, strict=True):
                with self.subTest(page=page.name, command=command):
                    self.assertEqual(status != "0", command.endswith("# fails"), printed)
                    self.assertTrue(re.search(pattern_of(shown), printed, re.DOTALL), printed)

    def test_other_commands_have_the_options_that_they_are_shown_with(self):
        calls = [
            (block.place, shlex.split(call))
            for page in pages()
            for block in blocks_of(page)
            if block.language == "sh"
            for call in re.findall(
                r"(?:^|\$\(|&& |… )penstock ((?:'[^']*'|[^'#)|&;\\\n])*)", block.text, re.MULTILINE
            )
        ]
        self.assertGreater(len(calls), 5)
        for place, words in calls:
            with self.subTest(place, words=words):
                described = run(PROGRAM, *words, "--help")
                self.assertRegex(described, r"Usage: penstock \w")
                for option in (word for word in words if re.match(r"--?[a-zA-Z]", word)):
                    self.assertRegex(described + run(PROGRAM, "--help"), rf"[ ,]{option}\b")

    def test_links(self):
        for page in pages():
            for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                        self.assertIn(
                            anchor,
                            [re.sub(r"[^\w -]", "", name).lower().replace(" ", "-") for name in headings],
                        )


if __name__ == "__main__":
    unittest.main()
