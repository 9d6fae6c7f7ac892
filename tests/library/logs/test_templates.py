"""Which lines are one event, and what its template says."""

import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qclust
from qclust_index.demo.logs import EVENTS, logs

STAMP = "2026-03-12 10:15:02,123"


def templates(docs, **options):
    tree = qclust.cluster(docs, metric="template", **options)
    return {cluster.label: len(cluster.members) for cluster in tree.clusters}


def filled(frame, *choices):
    return [frame.format(*each if isinstance(each, tuple) else [each]) for each in choices]


@pytest.mark.parametrize(
    ("header", "terms"),
    [
        ("", []),
        ("Mar  2 10:15:02 gate sshd[2211]: ", ["sshd"]),
        ("Mar 12 10:15:02 gate kernel: ", ["kernel"]),
        ("2026-03-12T10:15:02.123+01:00 gate systemd[1]: ", ["systemd"]),
        (f"{STAMP} [pool-2-thread-7] WARN  com.shop.Cart - ", ["WARN", "com.shop.Cart"]),
        ("2026-03-12T10:15:02.123Z  INFO 311 --- [   main] c.s.Cart   : ", ["INFO", "c.s.Cart"]),
        (f"{STAMP} - shop.tasks - ERROR - ", ["ERROR", "shop.tasks"]),
        ("<134>1 2026-03-12T10:15:02Z gate shop 12 - - ", ["shop"]),
        ("WARNING:root:", ["WARN", "root"]),
        (f"[{STAMP}: INFO/Worker-3] ", ["INFO"]),
        (f"{STAMP}|INFO|auth|", ["INFO", "auth"]),
        (f"{STAMP},ERROR,mailer,", ["ERROR", "mailer"]),
        ("2026/03/12 10:15:02 [error] 31#31: *45 ", ["ERROR"]),
        ("[Thu Mar 12 10:15:02 2026] [core:notice] [pid 12] ", ["NOTICE"]),
        ("10.0.0.1 - alice [12/Mar/2026:10:15:02 +0000] ", []),
        ("2026-03-12 10:15:02.123 UTC [77] app@shop FATAL:  ", ["FATAL"]),
        ("E0312 10:15:02.123456     812 kubelet.go:2457] ", ["ERROR", "kubelet.go"]),
        ("03-12 10:15:02.123  1702  2395 D WindowManager: ", ["DEBUG", "WindowManager"]),
        ("I, [2026-03-12T10:15:02.123 #12]  INFO -- : ", ["INFO"]),
        ("1:M 12 Mar 2026 10:15:02.123 * ", []),
        ("12.03.2026 10:15:02 ERROR ", ["ERROR"]),
        (f"web_1  | {STAMP} INFO ", ["INFO"]),
        ("2026-03-12T10:15:02.123456789Z stderr F ", []),
        (f"\x1b[32m{STAMP}\x1b[0m \x1b[1mDEBUG\x1b[0m ", ["DEBUG"]),
        ("info: Shop.Hosting.Lifetime[14]\n      ", ["INFO", "Shop.Hosting.Lifetime"]),
    ],
)
def test_a_label_has_no_header(header, terms):
    (only,) = qclust.cluster(filled(header + "Sent {} rows\r\n", 7, 1234), metric="template").clusters
    assert (only.label, only.terms, only.slots) == ("Sent <*> rows", terms, [{"1234": 1, "7": 1}])


@pytest.mark.parametrize(
    "line",
    [
        "Backup finished at {} on time",
        "Set level to DEBUG at {}",
        "Payment accepted: {}",
        "[FAILED] Mount at {}",
    ],
)
def test_a_message_is_not_taken_for_a_header(line):
    assert templates([line.format(STAMP), f"{STAMP} INFO {line.format(STAMP)}"]).keys() == {
        line.format("<*>"),
        line.format("<*>") + " · INFO",
    }


def test_a_line_that_is_all_header_still_has_a_template():
    assert templates([f"[{STAMP}] [INFO] [cache warmed]"]) == {"[<*>] [INFO] [cache warmed]": 1}
    assert templates([f"{STAMP} INFO OrderCreated: 12"]) == {"<*> · INFO · OrderCreated": 1}


def test_hosts_and_threads_split_nothing_but_levels_and_loggers_do():
    assert templates(filled("Mar 12 10:15:02 {} cron[1]: Woke", "web", "db")) == {"Woke": 2}
    assert templates(filled(STAMP + " INFO [{}] Woke", "main", "IPC handler 5")) == {"Woke": 2}
    assert templates(filled(STAMP + " {} Woke", "WARN", "WARNING", "INFO")) == {"Woke · WARN": 2, "Woke · INFO": 1}
    assert templates(filled("INFO {}: Woke", "MailJob", "SyncJob")).keys() == {"Woke · MailJob", "Woke · SyncJob"}


@pytest.mark.parametrize(
    ("frame", "values"),
    [
        ("Saved {} just now", ["01HQ3V5Z8K9W2X7Y4T6R1M0NPB", "deadbeefcafe", "-3.5", "/tmp/a", "C:\\a\\b"]),
        ("Peer {} went away", ["10.0.0.1", "fe80::ab:cd", "aa:bb:cc:dd:ee:ff", "db.example.org", "ann@example.org"]),
        ("Lease runs to {} now", ["Thu Mar 12 10:15:02 2026", "12 Apr 2026", "2026-03-12T10:15:02Z"]),
        ('Table "{}" is locked', ["users", "order lines"]),
        ("Fetched {} once", ["https://example.org/a?b=c&d=error", "/login"]),
        ("Verification code {} sent", ["1062", "1213"]),
        ("Moved [{}] away", ["1", "1, 2", "1, 2, 3"]),
        ("Moved [{}] away", ["1, 2, 3, 4, 5, 6, 7", "7, 6, 5, 4, 3, 2, 1"]),
        ("Wrote {} to disk", ["12 bytes", "5120 bytes (5 KB)", "3 MB"]),
        ("用户{}登录成功", ["12", "345"]),
        ("job_{}_finished on time", ["12", "345"]),
        ("{}.cpu.load_avg", ["node1", "node22"]),
        # Words, where the other lines show that they are values.
        ("Mail for {} was queued", ["alice", "bob"]),
        ("Mail for {} was queued", ["postgres", "test7"]),
        ("Mail for {} was queued", ["jsmith", "mlopez", "akumar"]),
        ("Session opened for user {}", ["root", "admin"]),
        ("Connected with database={}", ["shop", "billing"]),
        ("Unknown account {} tried again", ["admin", "mira holt", "jan van dam", "guest", "ftp user", "deploy"]),
        ("Search for {} is slow", ["tent", "lamp", "kettle", "desk", "chair", "hose", "cable", "shoes"]),
    ],
)
def test_values_fill_one_slot(frame, values):
    (only,) = qclust.cluster(filled(frame, *values), metric="template").clusters
    assert only.label == frame.format("<*>")
    assert only.slots == [dict.fromkeys(sorted(values)[:5], 1)]


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ("Payment for order 12 {} after 3 ms", ["succeeded", "failed", "declined", "expired", "reversed"]),
        ("Link 3 is {}", ["up", "down"]),
        ("Node web1 is {}", ["healthy", "unhealthy", "idle", "busy", "draining", "cordoned"]),
        ("Replica 2 state changed to {}", ["leader", "follower", "candidate", "observer", "raftlearner", "nonvoter"]),
        ("Failed to {} the file", ["open", "read", "write", "delete", "create"]),
        ("{} started on port 80", ["Cache", "Queue", "Server", "Worker"]),
        ("Task moved from NEW to {}", ["SETUP", "QUEUED", "INITED", "LEADING"]),
        ("Deleted user {}", ["session", "profile"]),
        ("Deleting {}", ["block 7", "inode 7", "7"]),
        ("Deleting {}", ["nginx", "redis", "postgres", "ubuntu"]),
        ("Upload stopped by {}", ["aws.S3Exception", "io.netty.Http2Exception", "ENOSPC", "EACCES", "OSError"]),
        ("Worker 12 exited with code {}", ["0", "1", "137", "-9"]),
        ("Query gave error code {}", ["1062", "1213"]),
        ("Index of orders needs a {}", ["reindex", "resync"]),
        ("Sync done, cached={}", ["true", "false"]),
        ('Dial gave "{}"', ["connection refused", "timeout"]),
        ('"{}" pod="a"', ["Adding pod", "Removing pod"]),
        ("job_12_{} on time", ["finished", "failed", "archived"]),
        ('"GET /a/404 HTTP/1.1" {} 200', ["200", "404", "499"]),
        ("{} /a 200 12 ms", ["GET", "POST", "PUT", "DELETE"]),
        (STAMP + " | {} | 1.2ms | 10.0.0.1 | GET /a", ["200", "404"]),
        ("Upstream answered with {} after 12 ms", ["200", "503", "504", "499"]),
        ("Zahlung 12 wurde {}", ["angenommen", "abgelehnt", "storniert", "erstattet"]),
    ],
)
def test_different_events_stay_apart(frame, words):
    assert list(templates(filled(frame, *words) * 2).values()) == [2] * len(words)


def test_amounts_and_ids_are_not_statuses():
    assert templates(filled("Query returned {} rows", 200, 404, 500) * 2) == {"Query returned <*> rows": 6}
    assert templates(filled("Bought item {} today", 200, 123, 345) * 2) == {"Bought item <*> today": 6}


def test_a_word_that_never_changes_is_spelled_out():
    assert templates(filled("Sent 3 files to S3 in {} ms", 1, 22)) == {"Sent <*> files to S3 in <*> ms": 2}


def test_a_word_that_fills_one_slot_shows_another():
    lines = filled("Login by {} took long", "root", "guest", "alice", "bob")
    assert templates(lines + filled("Quota of {} is full", "root", "guest"))["Quota of <*> is full"] == 2


def test_several_slots_of_words_at_once():
    draw = random.Random(0)
    users, cities = ["alice", "bob", "jan van dam", "Mira Holt", "root"], ["Paris", "Oslo", "Lima", "Cairo"]
    tokens = ["".join(draw.choices(string.ascii_lowercase, k=10)) for _ in range(100)]
    lines = [f"Token {token} issued to {draw.choice(users)} in {draw.choice(cities)}" for token in tokens]
    assert templates(lines) == {"Token <*> issued to <*> in <*>": 100}


def test_a_trace_adds_only_its_exceptions():
    java = "ERROR Job 1 failed\njava.io.IOException: {}\n\tat a.B.{}(B.java:1)"
    python = 'ERROR Job 1 failed\nTraceback (most recent call last):\n  File "a.py", line 1\n{}: no'
    lines = filled(java, ("closed", "run"), ("reset", "go")) + filled(
        python, "KeyError", "shop.db.Gone", "shop.db.Busy"
    )
    assert templates(lines) == {
        "Job <*> failed · java.io.IOException": 2,
        "Job <*> failed · KeyError": 1,
        "Job <*> failed · shop.db.Gone": 1,
        "Job <*> failed · shop.db.Busy": 1,
    }


def test_long_lines_are_cut_alike_and_keep_their_exception():
    lines = filled("Sent {} with" + " a long payload" * 200 + "\nKeyError: 1", 7, 1234567)
    ((label, count),) = templates(lines).items()
    assert (count, label[:15], label[-12:]) == (2, "Sent <*> with a", "… · KeyError")


def logfmt(record):
    return " ".join(f"{key}={json.dumps(value)}" for key, value in record.items())


@pytest.mark.parametrize(
    "written",
    [
        dict,
        json.dumps,
        logfmt,
        lambda record: json.dumps(record, indent=2),
        lambda record: f"2026-03-12T10:15:02Z stdout F {json.dumps(record)}",
        lambda record: json.dumps({"log": json.dumps(record) + "\n", "stream": "stdout"}),
        lambda record: {"message": logfmt(record), "kubernetes": {"pod": record["pod"]}},
    ],
)
def test_records_are_read_by_level_message_status_and_error(written):
    events = [
        {"level": "info", "msg": "request finished", "status": 200},
        {"level": "info", "msg": "request finished", "status": 500},
        {"level": 40, "msg": "slow query"},
        {"level": "error", "msg": "slow query"},
        {"level": "error", "msg": "upload failed", "err": "disk is full"},
    ]
    docs = [written({"pod": pod, "route": pod.upper(), **event}) for event in events for pod in ("web", "api")]
    assert templates(docs) == {
        "request finished · status=200": 2,
        "request finished · status=500": 2,
        "slow query · WARN": 2,
        "slow query · ERROR": 2,
        "upload failed · disk is full": 2,
    }


def test_json_inside_a_message_is_not_the_entry():
    assert templates(filled('Sent {{"message": "{}"}}', "hi", "bye")) == {'Sent {"message": "<*>"}': 2}


def test_the_fields_that_are_read():
    def read(*docs, **options):
        tree = qclust.cluster(docs, metric="template", **options)
        return tree.fields, [cluster.label for cluster in tree.clusters]

    nested = {"message": "Woke", "log": {"level": "warn"}, "event": {"original": "raw"}, "line": 3}
    assert read(nested) == (["message", "log.level"], ["Woke"])
    assert read(nested, {"msg": "Slept"}) == (["message", "msg", "log.level"], ["Slept", "Woke"])
    assert read({"host": "web", "what": "Disk is full"}) == (["what"], ["Disk is full"])
    assert read({"agent": "curl", "status": 404}) == (["status"], ["status=404"])
    assert read({"app": "shop", "message": "Woke"}, fields=["message", "app"]) == (["message", "app"], ["Woke · shop"])


def test_options():
    lines = ["Woke"] * 3 + ["Slept"] * 2 + ["Crashed", " "]
    assert templates(lines) == {"Woke": 3, "Slept": 2, "Crashed": 1}
    assert templates(lines, min_cluster_size=2) == templates(lines, max_clusters=2) == {"Woke": 3, "Slept": 2}
    assert qclust.cluster(lines, metric="template", blocked_labels=["sl*"]).other == [3, 4, 6]
    with pytest.raises(qclust.InputError, match=r"\[label_field\] has no use"):
        templates(lines, label_field="text")


def test_the_demos_log_gives_its_events():
    assert sorted(templates(logs().values()).values()) == sorted(count for count, *_ in EVENTS)


PIECES = [STAMP, "INFO", "user", "alice", "bob", "failed", "12", "404", "GET", "ms", "a_1_ok", "<*>", "·", "a.b.Cd"]
PIECES += ['"', "[", "]", "=", "\n", "\0", "\x1f", "\ud800", "用户", '{"msg":"a 1"}', "msg=a", " ", " ", " ", " ", " "]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=12), st.randoms())
def test_any_lines_in_any_order_give_the_same_templates(lines, draw):
    def found(lines):
        clusters = qclust.cluster(lines, metric="template").clusters
        assert len({each.label for each in clusters}) == len(clusters)
        assert all(sum(slot.values()) <= len(each.members) for each in clusters for slot in each.slots)
        return [(each.label, each.terms, each.slots, sorted(lines[row] for row in each.members)) for each in clusters]

    assert found(draw.sample(lines, len(lines))) == found(lines)
