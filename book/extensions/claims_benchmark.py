"""The findings of the benchmark's chapters."""

from functools import cache

from benchmark_leagues import league, not_behind, scope, with_verdict
from published_rankers import OTHER_JUDGE, OTHER_KIND, OTHER_SETTING, PUBLISHED, losing_share, reversals

from subsetlab.chapter import BEHIND, LEVEL, UNDECIDED, Finding, League, check, robustness


def _check_advice(contest: League) -> None:
    check(not_behind(contest)[0] == contest.focus, "The advised selector is the simplest that is not behind.")


@cache
def classes_finding() -> Finding:
    contest, extra_trees = league("classes"), "rivals:ExtraTreesRFE"
    to_trees = contest.versus(contest.focus, extra_trees)
    speed = contest.relative_time(contest.focus)[extra_trees].mean
    check(not_behind(contest)[0] == extra_trees, "Extra-trees RFE is the simplest that is not behind.")
    check(not with_verdict(contest, BEHIND), "BlendClasses is behind no rival.")
    check(to_trees.verdict == LEVEL and speed > 2, "It is level with extra-trees RFE, and faster.")
    return Finding(
        "For classes, eliminate features with extra trees. Our selector is a faster form of that method.",
        f"On {scope('classes')}, BlendClasses is behind none of {len(contest.rivals())} rivals. Its typical lead over "
        f"recursive elimination with scikit-learn's extra trees is only {to_trees.typical.prose('points')} of AUC, "
        f"but that takes {speed:.0f} times as long.",
        "league-classes",
        "classes",
    )


@cache
def number_finding() -> Finding:
    contest = league("number")
    _check_advice(contest)
    check(robustness(contest, contest.focus), "BlendNumber wins the most duels, whatever is left out.")
    to_abess = contest.versus(contest.focus, "rivals:Abess")
    check(contest.rivals()[0] == "rivals:Abess", "abess comes next.")
    check(to_abess.verdict == UNDECIDED, "The lead over abess is undecided.")
    return Finding(
        "For a number, ours wins the most duels on the few tables that it was designed on.",
        f"On {scope('number')}, BlendNumber wins {contest.shares()[contest.focus].mean:.0f} per cent of its duels "
        f"with {len(contest.rivals())} rivals. Its typical lead over the next, the best-subset search abess, is "
        f"{to_abess.typical.prose('points')} of R², which is undecided.",
        "league-number",
        "number",
    )


@cache
def unlabelled_finding() -> Finding:
    contest = league("unlabelled")
    _check_advice(contest)
    for other in ["random", *PUBLISHED]:
        check(robustness(contest, contest.focus, other), "It is ahead of it, whatever is left out.")
    to_random = contest.versus(contest.focus, "random")
    return Finding(
        "Without labels, rank the features and then use the first paper's loss.",
        f"On {scope('unlabelled')}, greedy selection on the PCA loss of ranks (GreedyRanks) is ahead of the second "
        "paper's method and of four other published ones. Its typical lead over random subsets of equal size is "
        f"{to_random.typical.prose('points')} of AUC.",
        "league-unlabelled",
        "unlabelled",
    )


@cache
def labels_finding() -> Finding:
    contest = league("multilabel")
    _check_advice(contest)
    check(not with_verdict(contest, BEHIND), "Forward selection is behind no rival.")
    to_paper = contest.versus(contest.focus, "lasso_fmi")
    return Finding(
        "For many labels, no selector is ahead of plain forward selection.",
        f"That holds on {scope('multilabel')}, with lists of at most {max(contest.sizes)} features. Its typical lead "
        f"over the third paper's method is {to_paper.typical.prose('points')} of average precision.",
        "league-labels",
        "multilabel",
    )


def random_finding() -> Finding:
    shares = {change: share.mean for change, share in reversals().items()}
    by_table = shares[OTHER_KIND]
    check(by_table > max(shares[OTHER_JUDGE], shares[OTHER_SETTING]) + 10, "The table matters most.")
    return Finding(
        "Whether a published method is worse than random depends mostly on the table.",
        "Five published methods that use no labels fall more than a point behind random subsets in "
        f"{100 * losing_share():.0f} per cent of our comparisons. Another classifier turns such a loss into a lead "
        f"{shares[OTHER_JUDGE]:.0f} per cent of the time, another setting of the method {shares[OTHER_SETTING]:.0f} "
        f"per cent, and a table of another kind {by_table:.0f} per cent. Another table of the same kind does so "
        "about as often.",
        "worse-than-random",
        "worse-than-random",
    )


def league_findings() -> list[Finding]:
    return [classes_finding(), number_finding(), unlabelled_finding(), labels_finding()]
