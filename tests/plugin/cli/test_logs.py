"""`qclust cluster` on logs."""

import json

from click.testing import CliRunner

from qclust_plugin.cli.cluster import command
from qclust_plugin.cli.render import FEW_TEMPLATES, MAX_DRAWN

LOG = """\
2026-03-12 10:15:02 WARN Failed password for alice from 10.0.0.1
2026-03-12 10:15:03 WARN Failed password for bob from 10.0.0.1
2026-03-12 10:15:04 ERROR Job failed
java.io.IOException: closed
\tat a.B.c(B.java:1)
"""


def run(path, text, *flags):
    path.write_text(text)
    result = CliRunner().invoke(command, [str(path), *flags], catch_exceptions=False)
    return result.stdout


def test_a_log_file_gives_templates_unless_a_metric_is_named(tmp_path):
    assert run(tmp_path / "app.log", LOG) == run(tmp_path / "app.txt", LOG, "--metric", "template")
    assert run(tmp_path / "app.log", LOG).splitlines() == [
        "Rows: 3. Clusters: 2. Fields: text",
        "├── 2 WARN Failed password for <*> from <*>",
        "│   └── alice, bob | 10.0.0.1",
        "└── 1 ERROR Job failed · java.io.IOException",
    ]
    tree = json.loads(run(tmp_path / "app.log", LOG, "--metric", "qgram", "--format", "json"))
    assert not any(cluster["slots"] for cluster in tree["clusters"])


def test_many_templates_take_a_line_each_and_the_rarest_are_shown(tmp_path):
    def drawn(count):
        lines = [f"Query 1 gave error {code}\n" for code in range(count)] * 2 + ["Disk 3 is full\n"]
        return run(tmp_path / "app.log", "".join(lines)).splitlines()[1:]

    assert len(drawn(FEW_TEMPLATES)) == FEW_TEMPLATES + 1
    lines = drawn(MAX_DRAWN + 4)
    assert len(lines) == MAX_DRAWN + 1
    assert lines[MAX_DRAWN // 2] == "├── 10 In 5 more templates, which --format csv or json lists"
    assert lines[-1] == "└── 1 Disk <*> is full"
