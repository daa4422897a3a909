"""Cron schedules are read as Kubernetes reads them, which is not quite as Debian's cron does."""

import pytest

from twin.kube.cron import parse_schedule
from twin.scenario.times import format_timestamp, parse_timestamp

NEW_YORK = "America/New_York"


@pytest.mark.parametrize(
    ("schedule", "zone", "after", "due"),
    [
        ("*/15 * * * *", None, "2026-01-01T00:15:00Z", "2026-01-01T00:30:00Z"),
        ("* * * * ?", None, "2026-01-01T00:00:59.999Z", "2026-01-01T00:01:00Z"),
        ("@weekly", None, "2026-01-01T00:00:00Z", "2026-01-04T00:00:00Z"),
        ("0 9 * feb mon-Fri", None, "2026-01-01T00:00:00Z", "2026-02-02T09:00:00Z"),
        ("0 9 * * *", "Asia/Kolkata", "2026-01-01T00:00:00Z", "2026-01-01T03:30:00Z"),
        ("CRON_TZ=Asia/Tokyo @daily", None, "2026-01-01T00:00:00Z", "2026-01-01T15:00:00Z"),
        ("0 0 */10 * 5", None, "2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"),  # either day
        ("0 0 * * 1/2", None, "2026-01-02T00:00:00Z", "2026-01-05T00:00:00Z"),  # the week ends on Saturday
        ("30 2 * * *", NEW_YORK, "2026-03-08T00:00:00Z", "2026-03-09T06:30:00Z"),  # skipped
        ("30 1 * * *", NEW_YORK, "2026-11-01T05:30:00Z", "2026-11-01T06:30:00Z"),  # repeated
        ("@every 1m30s", None, "2026-01-01T00:00:07.5Z", "2026-01-01T00:01:37Z"),
    ],
)
def test_due_times(schedule, zone, after, due):
    parsed, after_ms, due_ms = parse_schedule(schedule, zone), parse_timestamp(after), parse_timestamp(due)
    assert format_timestamp(parsed.next_due(after_ms)) == due
    assert parsed.last_due(due_ms, after_ms) == parsed.last_due(due_ms + 1500, after_ms) == due_ms
    assert parsed.last_due(due_ms - 1, after_ms) is None


def test_a_date_that_never_comes_is_valid():
    assert parse_schedule("0 0 31 2 *").next_due(0) is None


@pytest.mark.parametrize(
    "schedule",
    ["", "0 * * * * *", "60 * * * *", "* * 0 * *", "* * * * 7", "* * L * *", "*/0 * * * *", "5-1 * * * *", "@reboot"],
)
def test_what_kubernetes_refuses(schedule):
    with pytest.raises(ValueError, match=r"5 fields|not a valid|unrecognized"):
        parse_schedule(schedule)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../UTC"])
def test_an_unknown_zone(zone):
    with pytest.raises(ValueError, match="unknown time zone"):
        parse_schedule("@daily", zone)
