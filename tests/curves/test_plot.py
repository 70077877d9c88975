import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from agents.apps.cli.main import main
from agents.curves import plot, plotting

FIRST_RELEASE = """\
seconds,steps,players,opponent,games,win_rate,win_rate_low,win_rate_high,mean_score
30,1010,2,greedy,60,0.5,0.4,0.6,1
30,1010,3,NA,60,0.2,0.1,0.3,2
90,2020,2,greedy,60,0.7,0.6,0.8,3
90,2020,3,NA,60,0.3,0.2,0.4,4
"""


def curve(steps, win_rate, **more):
    return pd.DataFrame({"steps": steps, "win_rate": win_rate, **more})


def drawn(axes, number=0):
    return np.array(axes.lines[number].get_xydata()).T.tolist()


def band(axes, x):
    corners = axes.collections[0].get_paths()[0].vertices
    return sorted(set(corners[corners[:, 0] == x, 1]))


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "old", "other/old":
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "evaluations.csv").write_text(FIRST_RELEASE)
    return tmp_path / "old"


def test_a_run_has_its_own_intervals_in_a_panel_for_each_opponent(run):
    figure = plot(run, by="minutes")
    greedy, other = figure.axes
    assert (drawn(greedy), band(greedy, 1.5)) == ([[0.5, 1.5], [0.5, 0.7]], [0.6, 0.8])
    assert (other.get_title(), legend(figure)) == ("against NA, 3 players", ["old"])
    (chosen,) = plot(run, measure="mean_score", opponents="NA").axes
    assert drawn(chosen) == [[1010, 2020], [2, 4]]


def test_seeds_make_a_mean_and_students_t():
    rates = [0.50, 0.52, 0.57]
    seeds = [curve([0, 10], [rate - 0.5, rate], seed=seed) for seed, rate in enumerate(rates)]
    interval = stats.ttest_1samp(rates, 0).confidence_interval()
    for runs in {"mine": pd.concat(seeds)}, {"mine": [s.drop(columns="seed") for s in seeds]}:
        figure = plot(runs)
        assert drawn(figure.axes[0])[1] == pytest.approx([0.03, 0.53])
        assert band(figure.axes[0], 10) == pytest.approx(list(interval))
        assert band(figure.axes[0], 0)[0] == 0
        assert legend(figure) == ["mine (3 seeds)"]
        assert "Student's t" in figure.legends[0].get_title().get_text()


def test_seeds_that_agree_by_chance_keep_the_luck_of_their_games():
    seeds = [
        curve([0, 10, 20], rates, win_rate_low=rates - 0.06, win_rate_high=rates + 0.06)
        for rates in np.array([[0.5, 0.6, 0.4]] * 3 + [[0.5, 0.601, 0.8]])
    ]
    (axes,) = plot({"a": seeds}).axes
    assert band(axes, 0) == pytest.approx([0.47, 0.53])
    assert np.ptp(band(axes, 10)) == pytest.approx(0.06)
    interval = stats.ttest_1samp([0.4, 0.4, 0.4, 0.8], 0).confidence_interval()
    assert band(axes, 20) == pytest.approx(list(interval))


def test_a_pdf_has_no_type_3_font(run):
    plot(run, path := run / "a.pdf", opponents="greedy")
    assert b"/Type3" not in path.read_bytes() and b"/FontFile2" in path.read_bytes()


def test_seeds_meet_on_common_steps_as_far_as_each_has_come():
    figure = plot({"a": [curve([10, 20, 40], [0.1, 0.2, 0.4]), curve([12, 24], [0.32, 0.44])]})
    steps, rates = drawn(figure.axes[0])
    assert (steps, rates) == ([12, 20, 24, 40], pytest.approx([0.22, 0.3, 0.34, 0.4]))
    assert legend(figure) == ["a (1 to 2 seeds)"]


@pytest.mark.parametrize(
    ("one", "other", "steps", "rates"),
    [
        ([0, 10, 20], [0, 11, 21], [0, 10, 20], [0.4, 0.4, 0.4]),
        ([0, 10, 20], [0, 90], [0, 10, 20, 90], [0.4, 0.4, 0.4, 0.6]),
        ([0, 30, 60, 91], [0, 45, 90], [0, 30, 45, 60, 90], [0.4] * 5),
        ([0, 10], [20, 30], [0, 10, 20, 30], [0.2, 0.2, 0.6, 0.6]),
        ([1, 30, 60], [2, 31, 62], [2, 30, 60], [0.4, 0.4, 0.4]),
    ],
)
def test_no_seed_loses_its_end(one, other, steps, rates):
    figure = plot({"a": [curve(one, 0.2), curve(other, 0.6)]})
    assert drawn(figure.axes[0]) == [steps, pytest.approx(rates)]


@pytest.mark.parametrize("short", [10_000, 11_000, 37_000])
def test_a_short_seed_does_not_flatten_the_long_ones(short):
    long = curve(np.linspace(0, 100_000, 6), [0.1, 0.9, 0.9, 0.9, 0.9, 0.9])
    figure = plot({"a": [curve(np.linspace(0, short, 6), 0.9), long, long]})
    assert np.interp([20_000, 40_000, 100_000], *drawn(figure.axes[0])) == pytest.approx(0.9)


def from_file(folder, lines, **options):
    (file := folder / "log.csv").write_text(lines.replace(" / ", "\n") + "\n", encoding="utf-8")
    return plot(file, **options)


@pytest.mark.parametrize(
    ("lines", "measure"),
    [
        ("Wall time,Step,Value / 10.5,1000,0.2 / 11.5,2000,0.4", "Value"),
        ('"Step","run #3 - won" / "1000","0.2" / "2000","0.4"', "run #3 - won"),
        ("rollout/ep_rew_mean,time/total_timesteps / 0.2,1000 / 0.4,2000", "rollout/ep_rew_mean"),
        ("Steps;Win_rate / 1000;0,2 / 2000;0,4 / ;", None),
        ("steps\twin_rate / 1000\t0.2 / 2000\t0.4", "Win rate"),
        ("\ufeff# lr=3e-4, seed 0 /  / steps;win_rate / 1000;0.2 / 2000;0.4", None),
        (" steps , Win Rate  / 1000 , 0.2 / 2000 , 0.4 ", None),
        ("steps,win_rate / 1000,0.2 / 1500,NA / 2000,0.4 / 3000,NaN", None),
        ("steps,win_rate / 1000,0.2 / 2000,0.9 / 2000,0.4", None),
        ("steps,win_rate / 1000,0.2 / 2000,0.9 / 3000,0.9 / 2000,0.4", None),
        ("Seed,steps,win_rate / 0,1000,0.1 / 0,2000,0.3 / 1,1000,0.3 / 1 ,2000,0.5 / ,,", None),
        ("steps,opponent,win_rate / 1000,bot#2,0.2 / 2000,bot#2 ,0.4", None),
    ],
)
def test_a_file_as_people_have_it(tmp_path, lines, measure):
    (axes,) = from_file(tmp_path, lines, measure=measure).axes
    assert drawn(axes) == [[1000, 2000], pytest.approx([0.2, 0.4])]


def test_one_clear_decimal_comma_settles_its_column(tmp_path):
    figure = from_file(tmp_path, "steps;win_rate / 1;0,125 / 2;1,000")
    assert drawn(figure.axes[0]) == [[1, 2], [0.125, 1]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("steps,win_rate / 1.000,0.2 / 2.000,0.4", "steps 1.000 is ambiguous"),
        ('steps,win_rate / "1,000",0.2', "steps 1,000 is ambiguous"),
        ('steps,mean_score / 1,950 / 2,"1,250"', "mean_score 1,250 is ambiguous"),
        ("steps;mean_score / 1;950,5 / 2;1.250", "mean_score 1.250 is ambiguous"),
        ("steps,win_rate / 1000,0,45 / 2000,0,5", "as in 0,45"),
        ("steps,win_rate / 1000,0.2 / 2000,0,45", "as in 0,45"),
        ("steps,win_rate / 1000,#DIV/0!", "should hold numbers, not '#DIV/0!'"),
        ("Step,global_step,win_rate / 1,1000,0.2", "could be steps"),
        ("steps,win_rate,win_rate / 1,0.2,0.3", "could be win_rate"),
        ("run,steps,win_rate / a,1,0.2 / a,2,0.4 / b,1,0.3 / b,2,0.5", "tell them apart by seed"),
        ("steps,opponent,win_rate / 1,greedy,0.2 / 2,Greedy,0.4", "may be one opponent"),
        ("", "not a CSV table"),
    ],
)
def test_an_ambiguous_file_says_why(tmp_path, lines, message):
    with pytest.raises(ValueError, match=message):
        from_file(tmp_path, lines)


def test_a_copy_of_a_run_is_no_further_seed(tmp_path):
    for name, rate in {"seed-0": 0.2, "seed-10": 0.4, "seed-0.old": 0.9}.items():
        (tmp_path / name).mkdir()
        curve([0], [rate]).to_csv(tmp_path / name / "evaluations.csv")
    assert drawn(plot(tmp_path).axes[0]) == [[0], pytest.approx([0.3])]


def test_tables_as_other_tools_write_them(tmp_path):
    (file := tmp_path / "log.csv").write_text("steps,win_rate,loss\n5,0.25,0.75,\n")
    assert drawn(plot(file).axes[0]) == [[5], [0.25]]
    frame = curve([5, 5], [0.25, 0.5], opponent=pd.Categorical(["greedy", None]))
    assert [axes.get_title() for axes in plot(frame).axes] == ["against greedy", ""]


def test_a_plain_curve_shares_a_runs_panel(run):
    figure = plot([run, curve([5, 0], [0.9, 0.1], opponent="greedy")])
    assert len(figure.axes) == 2
    assert drawn(figure.axes[0], 1) == [[0, 5], [0.1, 0.9]]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_measure_is_the_tasks_and_other_tasks_are_named():
    table, duel = (curve([0], [0.5], mean_score=7, task=task) for task in ("table-v0", "duel-v0"))
    assert drawn(plot(table).axes[0]) == [[0], [7]]
    assert legend(plot({"a": table, "b": duel})) == ["a, table-v0", "b, duel-v0"]


def test_the_title_is_a_task_only_if_every_curve_is_on_it(run):
    tiny = curve([0], [0.5], task="tiny-v0")
    assert plot({"a": tiny, "b": tiny}).get_suptitle() == "tiny-v0"
    figure = plot({"a": tiny, "b": run})
    assert (figure.get_suptitle(), legend(figure)) == ("", ["a, tiny-v0", "b"])
    assert plot({"a": [tiny, run]}).get_suptitle() == ""


def test_ticks_are_plain_numbers_under_any_style():
    with matplotlib.rc_context({"axes.formatter.use_mathtext": True}):
        (axes,) = plot(curve([0, 2000], 0.5, mean_score=[0, 1]), measure="mean_score").axes
        ticks = [tick.get_text() for tick in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    assert "0.0" in ticks
    assert "$" not in "".join(ticks)


def test_only_the_panels_that_are_drawn_are_averaged(monkeypatch):
    seeds = {"a": [curve(0, 0.5, opponent=range(20_000))] * 2}
    averaged, mean_curve = [], plotting.mean_curve
    monkeypatch.setattr(
        plotting, "mean_curve", lambda own, *rest: averaged.extend(own) or mean_curve(own, *rest)
    )
    with pytest.raises(ValueError, match="20,000 panels"):
        plot(seeds)
    assert drawn(plot(seeds, opponents="7").axes[0]) == [[0], [0.5]]
    assert [len(rows) for rows in averaged] == [1, 1]


def test_names_stay_text(tmp_path):
    name = r"_m:M(path='$\nosuch{$')"
    figure = plot({name: curve([0], [0.5], opponent=name, task=name)}, tmp_path / "a.png")
    assert (legend(figure), figure.axes[0].get_title()) == ([name], f"against {name}")


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([], "nothing to plot"),
        (3, "expected a run"),
        (curve([], []), "no row has both"),
        (curve([0], [55]), "from 0 to 1"),
        (curve(["many"], [0.5]), "steps should hold numbers"),
        (curve([0, 0], [0.1, 0.2]), "tell them apart by seed"),
        (curve(0, 0.5, seed=[0, 1], task=["duel-v0", "tiny-v0"]), "mixes the tasks"),
        (pd.DataFrame({"epoch": [0], "win_rate": 0.5}), "no column is called steps"),
        (pd.DataFrame({"Step": [0], "Value": 0.5}), "--measure: .'Step', 'Value'"),
        (curve(0, 0.5, opponent=range(99)), "choose some opponents"),
    ],
)
def test_a_bad_curve_says_why(runs, message):
    with pytest.raises(ValueError, match=message):
        plot(runs)


@pytest.mark.parametrize("out", ["a.png", "a.svg", "a.pdf"])
def test_the_command_replaces_only_its_own_plots(run, out):
    line, path = (
        ["plot", "old", "other/old", "--opponent", "greedy", "--out", out],
        run.parent / out,
    )
    assert main(line) == 0
    first = path.read_bytes()
    assert main([*line, "--by", "minutes"]) == 0
    assert path.read_bytes() != first
    path.write_bytes(b"a photograph")
    assert (main(line), path.read_bytes()) == (2, b"a photograph")


def test_runs_of_one_name_go_by_their_paths(run):
    assert legend(plot(["old", "other/old"], "a.png")) == ["old", "other/old"]
    with Image.open("a.png") as picture:
        assert len(picture.getcolors(2**24)) > 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "no run, sweep or CSV file"),
        ("other", "has no evaluations.csv"),
        ("binary", "not a CSV table"),
        ("old --by hours", "choose from steps, minutes"),
        ("old --opponent gredy", "did you mean 'greedy'"),
        ("old --measure wins", "no column is called wins"),
        ("old --out curves.txt", "should end in .png"),
        ("old --out nowhere/a.png", "cannot write"),
    ],
)
def test_the_command_refuses(run, capsys, arguments, message):
    (run.parent / "binary").write_bytes(b"\xff\xfe\x80")
    assert main(["plot", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(run.parent.glob("curves*"))
