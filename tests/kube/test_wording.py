"""Counts and lists in messages."""

import pytest

from twin.kube.wording import counted, listed, shortened


def test_a_count_agrees_with_its_noun():
    assert [counted(count, "pod") for count in (0, 1, 2, 1000)] == ["0 pods", "1 pod", "2 pods", "1,000 pods"]


@pytest.mark.parametrize(
    ("items", "text"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abcd", "a, b, c and d"), ("abcde", "a, b, c and 2 more")],
)
def test_a_long_list_is_cut_short(items, text):
    assert listed(items) == text


def test_lines_past_the_limit_are_counted():
    assert shortened("ab", 2) == ["a", "b"]
    assert shortened("abc", 2, "pod") == ["a", "b", "and 1 more pod"]
    assert shortened("abcd", 2) == ["a", "b", "and 2 more"]
