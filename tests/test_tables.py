import pytest

from agents.support.tables import to_csv


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", " =1"])
def test_a_name_stays_text_and_a_number_a_number(name):
    assert to_csv([{"opponent": name, "score": -2.5}]) == f"opponent,score\n'{name},-2.5\n"


def test_what_is_missing_is_blank():
    assert to_csv([{"a": 1}, {"a": float("nan"), "b": None}]) == "a,b\n1,\n,\n"
