"""Collectors that are busy, wrong, slow or gone. Times are only ever checked from below."""

import email.utils
import json
import time

import frames
import pytest
from collector import Answer, Collector
from vswitch import wait_until

# The first wait is half a second less a fifth of jitter, and each next one is twice as long.
LEAST_BACKOFF_SECONDS = 0.4


def start(lab, url, interval="0.02", **env):
    return lab.daemon("--otel-interval", interval, collector=url, env=env)


def gaps(exports):
    return [b.arrived - a.arrived for a, b in zip(exports, exports[1:], strict=False)]


def warnings(switch):
    return [line for line in switch.log.splitlines() if " warn: " in line]


def assert_forwards(switch):
    sender, receiver = switch.plug(0), switch.plug(1)
    for number in range(200):
        frame = frames.ethernet(frames.mac(2), frames.mac(1), number.to_bytes(46, "big"))
        sender.send(frame)
        assert receiver.recv(9216) == frame


@pytest.mark.parametrize("status", [429, 502, 503, 504, None])
def test_a_passing_failure_is_retried_after_a_pause(collector, lab, status):
    collector.script = [Answer(status)]
    switch = start(lab, collector.url)

    assert gaps(collector.wait_for(2))[0] >= LEAST_BACKOFF_SECONDS
    wait_until(lambda: "takes the metrics again" in switch.log)
    assert len(warnings(switch)) == 1


def test_a_retry_does_not_wait_for_the_next_interval(collector, lab):
    collector.script = [Answer(503)] * 100
    start(lab, collector.url, interval="1.5")

    wait_until(lambda: len({export.body for export in collector.exports}) < len(collector.exports))


def test_pauses_double(collector, lab):
    collector.answer = Answer(503)
    start(lab, collector.url)

    assert gaps(collector.wait_for(3))[1] >= 2 * LEAST_BACKOFF_SECONDS


def test_retry_after_may_be_seconds(collector, lab):
    collector.script = [Answer(429, headers={"Retry-After": "1"})]
    start(lab, collector.url)

    assert gaps(collector.wait_for(2))[0] >= 1


def test_retry_after_may_be_a_date_and_binds_the_last_export_too(collector, lab):
    date = email.utils.formatdate(time.time() + 1800, usegmt=True)
    collector.script = [Answer(503, headers={"Retry-After": date})]
    switch = start(lab, collector.url)
    wait_until(lambda: warnings(switch))

    assert switch.stop() == 0
    assert len(collector.exports) == 1


PARTIAL = {"partialSuccess": {"rejectedDataPoints": "7", "errorMessage": "too\nold"}}


@pytest.mark.parametrize(
    ("answer", "logged"),
    [
        (Answer(400, b'{"code": 3, "message": "no such key"}'), "HTTP 400, no such key"),
        (Answer(500, b"<html>"), "HTTP 500"),
        (Answer(307, headers={"Location": "/elsewhere"}), "HTTP 307"),
        (Answer(200, json.dumps(PARTIAL).encode()), "7 data points rejected, too old"),
        (Answer(200, bytes(4 * 2**20 + 1)), "larger than 4 MiB"),
    ],
    ids=["400", "500", "307", "partial", "huge"],
)
def test_other_failures_are_logged_once_and_never_retried(collector, lab, answer, logged):
    collector.script = [answer, Answer(), answer, Answer(), answer]
    switch = start(lab, collector.url)
    exports = collector.wait_for(6)

    assert len({export.body for export in exports}) == 6
    assert {export.path for export in exports} == {"/v1/metrics"}
    (warning,) = warnings(switch)
    assert logged in warning
    assert switch.log.count("takes the metrics again") == 1


@pytest.mark.parametrize("body", [b"", b'{"partialSuccess": {}}', b"[" * 100000], ids=len)
def test_any_other_body_of_a_success_is_no_trouble(collector, lab, body):
    collector.answer = Answer(200, body)
    switch = start(lab, collector.url)
    collector.wait_for(2)

    assert warnings(switch) == []


def test_a_collector_that_starts_late_gets_the_whole_count(lab):
    with Collector(listening=False) as collector:
        switch = start(lab, collector.url)
        wait_until(lambda: warnings(switch))
        assert_forwards(switch)
        collector.listen()

        assert collector.fresh().value("port.tx_frames", 1) == 200
        assert len(warnings(switch)) == 1


def test_a_collector_that_hangs_holds_up_neither_frames_nor_shutdown(collector, lab):
    collector.answer = Answer(hang=True)
    switch = start(lab, collector.url, OTEL_EXPORTER_OTLP_TIMEOUT="0")
    collector.wait_for(1)
    assert_forwards(switch)

    assert len(collector.exports) == 1
    assert switch.stop() == 0


@pytest.mark.parametrize("variable", ["OTEL_EXPORTER_OTLP_TIMEOUT", "OTEL_METRIC_EXPORT_TIMEOUT"])
def test_a_request_times_out(collector, lab, variable):
    collector.answer = Answer(hang=True)
    switch = start(lab, collector.url, **{"OTEL_EXPORTER_OTLP_TIMEOUT": "0", variable: "100"})

    assert "timed out" in wait_until(lambda: warnings(switch))[0].lower()


def test_a_name_server_that_never_answers_holds_up_nothing(lab, preload):
    switch = start(
        lab,
        "http://collector.invalid",
        **preload("lab/stuck_resolver.c"),
        OTEL_EXPORTER_OTLP_TIMEOUT="50",
        no_proxy="*",
    )
    wait_until(lambda: "stuck resolving collector.invalid" in switch.log and warnings(switch))

    assert_forwards(switch)
    assert switch.stop() == 0
