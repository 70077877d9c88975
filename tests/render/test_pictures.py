import pickle
import random
import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from rummikub_env import render
from rummikub_env.render.position import Position
from rummikub_env.render.shapes import TILE_HEIGHT, TILE_WIDTH
from rummikub_env.rulebook.notation import parse_table, parse_tiles
from rummikub_env.rulebook.rules import Rules

SABRA = Rules.preset("sabra")
MODERN = Rules.preset("modern")
AMERICAN = Rules.preset("american", players=4)


def position(table=(), rack="k1", rules=SABRA, seed=0, **more):
    return Position.from_spec({"table": table, "rack": rack, "opened": True, **more}, rules, seed)


def with_table(table, rules=MODERN):
    """No racks, so that the table may hold any of the tiles."""
    return replace(position(rules=rules), table=parse_table(table, rules), racks=((), ()))


def stamps(svg):
    """Each tile of a picture, as (name, x, y)."""
    uses = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}use")
    return [(use.get("href")[1:], int(use.get("x")), int(use.get("y"))) for use in uses]


def assert_all_in_sight(svg):
    root = ElementTree.fromstring(svg)
    corners = np.array([(x, y) for _, x, y in stamps(svg)])
    size = np.array([TILE_WIDTH, TILE_HEIGHT])
    assert (corners >= 0).all()
    assert (corners + size <= [int(root.get("width")), int(root.get("height"))]).all()
    overlaps = (abs(corners[:, None] - corners[None]) < size).all(axis=-1)
    assert overlaps.sum() == len(corners)


def test_text_shows_one_seats_view():
    shown = position(["r4 j=r5 r6", "k8 b8 o8"], "k11 r5 k9", opened=[True, False])
    assert render.text(shown, seat=0).splitlines() == [
        "sabra, pool 83, turn 1, player_0 to move",
        "Table",
        "  {r4 j=r5 r6}  [k8 b8 o8]",
        "player_0: 3 tiles, value 25",
        "  k9 k11 r5",
        "player_1: 14 tiles, not opened",
        "({ } locked)",
    ]


def test_colour_adds_only_colour_and_long_racks_wrap():
    shown = position(["r4 j=r5 r6"], 50)
    coloured = render.text(shown, colour=True)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == render.text(shown)
    assert max(map(len, render.text(shown).splitlines())) < 80


def test_text_shows_americans_public_tiles():
    spec = {"trump": "k2", "discard": "o5", "dead": "b3 b4", "taken": ["", "o12", "", ""]}
    text = render.text(position(rules=AMERICAN, **spec), seat=0)
    for part in ("to take a tile", "Trump: k2", "Discard: o5", "b3 b4", "seen: o12"):
        assert part in text


@pytest.mark.parametrize("draw", [render.text, render.svg, render.html, render.pixels])
def test_a_seats_view_gives_nothing_hidden_away(draw):
    one, other = (position(["k1-3"], "r5 k9", seed=seed) for seed in (0, 1))
    assert np.array_equal(draw(one, seat=0), draw(other, seat=0))
    assert not np.array_equal(draw(one), draw(other))
    picking = replace(one, picks=one.rack[:1])
    assert np.array_equal(draw(one, seat=1), draw(picking, seat=1))
    assert not np.array_equal(draw(one, seat=0), draw(picking, seat=0))


def test_what_just_moved_is_marked_until_the_next_move():
    before = position(["k4-9", "r1-3"], "b9 o9 r4 o1")
    table = parse_table(["k4-8", "r1-4", "k9 b9 o9"], SABRA)
    after = replace(before, table=table, racks=(parse_tiles("o1 o2", SABRA), before.racks[1]))
    viewer = render.Viewer(seat=0)
    viewer.text(before)
    marked = "[k4 k5 k6 k7 k8]  [r1 r2 r3 +r4]  [~k9 +b9 +o9]"
    assert marked in viewer.text(after)
    assert "o1 +o2" in viewer.text(after)
    assert marked in viewer.text(replace(after, picks=after.rack[:1]))
    assert "+" not in viewer.text(replace(after, turns=2))
    names = {name for name, _, _ in stamps(render.svg(after, 0, before))}
    assert {"k9-moved", "b9-new", "r4-new", "o2-new", "k8-none"} <= names


def test_melds_stay_in_place_as_others_go():
    viewer = render.Viewer()
    tables = (["r1-5", "r3-6", "k8 b8 o8", "k8 r8 o8", "b1-3"], ["k8 r8 o8", "r3-6"])
    first, second = ({(x, y) for _, x, y in stamps(viewer.svg(with_table(t)))} for t in tables)
    assert second < first
    # A viewer that had not seen the first table would have laid them elsewhere.
    assert second != {(x, y) for _, x, y in stamps(render.svg(with_table(tables[1])))}


def test_a_run_that_grows_gives_way_to_one_that_does_not():
    viewer = render.Viewer()
    before = stamps(viewer.svg(with_table(["r1-3", "r4-6"])))
    after = stamps(viewer.svg(with_table(["r1-4", "r4-6"])))
    assert after[-3:] == before[-3:]


@pytest.mark.parametrize(
    "table",
    [
        ["r1-3", "r1-3", "j=r3 r4 r5", "j=r3 r4 r5"],
        [f"{c}{span}" for c in "krbo" for span in ("1-13", "1-13")][4:]
        + [meld for c in "kr" for meld in (f"{c}1-7", f"{c}1-7", f"j={c}7 {c}8-13", f"{c}8-13")],
        [f"k{n} r{n} b{n} o{n}" for n in range(1, 12) for _ in range(2)]
        + [m.replace("N", n) for n in ("12", "13") for m in ("kN rN bN", "kN rN oN", "bN oN j")],
    ],
    ids=["four runs cross", "every tile in runs", "every tile in groups"],
)
def test_the_fullest_tables_fit(table):
    shown = with_table(table)
    assert len(stamps(render.svg(shown))) == sum(map(len, shown.table))
    assert_all_in_sight(render.svg(shown))


def test_runs_find_a_place_however_they_are_cut_up():
    rng = random.Random(0)
    viewer = render.Viewer()
    for _ in range(40):
        table = []
        for colour in "krbo" * 2:
            low = rng.randint(1, 3)
            while (high := low + rng.randint(2, 5)) <= 13:
                table.append(f"{colour}{low}-{high}")
                low = high + rng.randint(1, 2)
        assert_all_in_sight(viewer.svg(with_table(table)))


@pytest.mark.parametrize(
    ("rules", "racks"),
    [(SABRA, [50, 55]), (SABRA, [1, 104]), (AMERICAN, [29, 29, 29, 1]), (AMERICAN, [1, 1, 1, 1])],
)
def test_large_racks_fit_an_image_of_one_size(rules, racks):
    shown = Position.from_spec({"racks": racks, "pool": 1}, rules)
    svg = render.svg(shown)
    assert len(stamps(svg)) == 105
    assert_all_in_sight(svg)
    image = render.pixels(shown)
    assert image.dtype == np.uint8
    assert image.shape == render.pixels(position(rules=rules)).shape
    assert image.shape[0] >= int(ElementTree.fromstring(svg).get("height"))
    assert image.shape[0] % 16 == image.shape[1] % 16 == 0


def test_tiles_differ_in_outline_and_not_only_in_colour():
    shown = position(rack="k7 r7 b7 o7")
    grey = render.pixels(shown, seat=0).mean(axis=-1)
    outlines = []
    for _, x, y in stamps(render.svg(shown, seat=0))[:4]:
        inside = grey[y + 3 : y + TILE_HEIGHT - 4, x + 3 : x + TILE_WIDTH - 3]
        outlines.append(inside < (inside.min() + inside.max()) / 2)
    assert min((a != b).sum() for i, a in enumerate(outlines) for b in outlines[:i]) >= 10


def test_every_tile_of_a_position_is_drawn():
    shown = position(["r4 j=r5 r6"], "r5 r5 j")
    drawn = Counter(name for name, _, _ in stamps(render.svg(shown, seat=0)))
    assert drawn == Counter(
        ["r4-none", "j-r5-none-locked", "r6-none", "r5-none", "r5-none", "j-none"]
        + ["face-down"] * 14
    )


def test_names_stay_text():
    viewer = render.Viewer(names=["<b>&", "two\nlines\x1b[2J"])
    assert "<b>&: 1 tile" in "".join(ElementTree.fromstring(viewer.svg(position())).itertext())
    assert "two lines [2J: 14 tiles" in viewer.text(position())


def test_a_long_name_leaves_room_for_the_rest():
    text = render.Viewer(names=["runs/" + "deep/" * 50 + "last.pt", "bo"]).text(position())
    assert "last.pt: 1 tile" in text
    assert max(map(len, text.splitlines())) < 80


def test_long_names_that_differ_in_the_middle_stay_distinct():
    names = [f"runs/a-sweep-of-the-duel/seed-{n}/checkpoints/step-000004000000.pt" for n in (0, 1)]
    text = render.Viewer(names=names).text(position())
    assert re.findall(r"seed-(\d).*: \d+ tile", text) == ["0", "1"]


def test_a_position_shows_itself():
    shown = position(["k1-3"])
    assert str(shown) == render.text(shown)
    assert shown._repr_html_().startswith('<img src="data:image/svg+xml')


def test_a_viewer_pickles_with_its_memory():
    viewer = render.Viewer()
    viewer.text(with_table(["k1-3"]))
    assert "+k4" in pickle.loads(pickle.dumps(viewer)).text(with_table(["k1-4"]))


def test_a_seat_or_names_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="seat must be None or 0 to 1"):
        render.text(position(), seat=2)
    with pytest.raises(ValueError, match="2 seats need 2 names"):
        render.Viewer(names=["one"]).text(position())
