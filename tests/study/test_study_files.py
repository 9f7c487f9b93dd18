"""Named sets and conditional parameters in a study file."""

import pytest

from subsetlab.study.studies import read_study


def test_a_set_gives_the_runs_of_its_members_written_out(project, study):
    study('template = "toy"\n[[grid]]\nvalue = [1, 2, 3, 4]')
    written_out = read_study(project, "mine")
    study('template = "toy"\n[sets]\nlow = [1, 2]\nmore = ["@low", 3]\n[[grid]]\nvalue = ["@more", 4]')
    assert read_study(project, "mine") == written_out


def test_without_sets_an_at_sign_is_plain_text(project, study):
    study('template = "toy"\n[[grid]]\ngate = "@home"')
    assert read_study(project, "mine")[0].parameters["gate"] == "@home"


def test_a_condition_wins_over_shared_parameters_and_loses_to_the_grid(project, study):
    study("""
        template = "toy"
        parameters.gate = "shared"
        when.value.2.gate = "by value"
        when.group.late.gate = "by group"
        [[grid]]
        value = [1, 2]
        [[grid]]
        group = "late"
        value = 2
        [[grid]]
        group = "own"
        value = 2
        parameters.gate = "own"
    """)
    gates = [run.parameters["gate"] for run in read_study(project, "mine")]
    assert gates == ["shared", "by value", "by group", "own"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[sets]\nsmall = [1]\n[[grid]]\nvalue = "@smal"', "Did you mean 'small'"),
        ("[sets]\nsmall = 1", "`small` must be a list"),
        ('[when.valeu.1]\ngate = "a"', "Did you mean 'value'"),
        ('[when.group.erly]\ngate = "a"\n[[grid]]\ngroup = "early"', "Did you mean 'early'"),
        ('[when.value.1]\ngat = "a"', "Did you mean 'gate'"),
        ("[when]\nvalue = 1", "`value` must be a table"),
    ],
)
def test_a_mistake_is_named(project, study, text, message):
    study(f'template = "toy"\n{text}')
    with pytest.raises(ValueError, match=message):
        read_study(project, "mine")


def test_sets_come_from_the_books_study_unless_one_of_yours_has_its_name(project, study):
    study(
        'template = "ranking"\nsets_from = "benchmark"\nsets.few = ["@baselines", "fisher"]\ngrid.selector = "@few"'
    )
    assert [run.name for run in read_study(project, "mine")] == ["random", "all", "fisher"]
    (project.book / "studies" / "benchmark.toml").write_text('sets.baselines = ["variance"]')
    assert [run.name for run in read_study(project, "mine")] == ["variance", "fisher"]
    study('template = "ranking"\nsets_from = "benchmarks"')
    with pytest.raises(ValueError, match="Did you mean 'benchmark'"):
        read_study(project, "mine")
