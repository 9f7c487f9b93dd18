"""The findings of the benchmark's chapters."""

from functools import cache

from benchmark_leagues import (
    DEVELOPMENT,
    league,
    not_behind,
    own_sizes,
    scope,
    simplest_on_both,
    with_verdict,
)
from published_rankers import OTHER_JUDGE, OTHER_KIND, OTHER_SETTING, PUBLISHED, losing_share, reversals

from subsetlab.chapter import AHEAD, BEHIND, LEVEL, UNDECIDED, Finding, check, robustness


def _check_advice(task: str) -> None:
    check(simplest_on_both(task) == league(task).focus, "The advised selector is the simplest not behind.")


@cache
def classes_finding() -> Finding:
    contest, forward = league("classes"), "greedy_least_squares"
    to_forward = contest.versus(contest.focus, forward)
    check(robustness(contest, contest.focus), "BlendClasses wins the most duels, whatever is left out.")
    check(robustness(contest, contest.focus, forward, LEVEL), "Forward selection is level, likewise.")
    check(not_behind(contest)[0] == forward, "Forward selection is the simplest that is not behind.")
    check(not with_verdict(contest, BEHIND), "BlendClasses is behind no rival.")
    for part in (contest.at([50]), league("classes", DEVELOPMENT)):
        check(part.versus(contest.focus, forward).verdict == AHEAD, "There forward selection is behind.")
    return Finding(
        "For classes, our selector wins the most duels, but plain forward selection is level with it.",
        f"On {scope('classes')}, BlendClasses wins {contest.shares()[contest.focus].mean:.0f} per cent of its "
        f"duels with {len(contest.rivals())} rivals; it is level with {len(with_verdict(contest, LEVEL))} and behind "
        "none. Its typical lead over forward selection (greedy least squares), the simplest of those, is "
        f"{to_forward.typical.prose('points')} of AUC. Forward selection does fall behind with 50 features, and on "
        "the tables on which we designed ours.",
        "league-classes",
        "classes",
    )


@cache
def number_finding() -> Finding:
    contest, second = league("number"), "rivals:BoostedShap"
    to_second = contest.versus(contest.focus, second)
    undecided = with_verdict(contest, UNDECIDED)
    _check_advice("number")
    check(robustness(contest, contest.focus), "BlendNumber wins the most duels, whatever is left out.")
    check(contest.rivals()[0] == second, "Boosted trees ranked by SHAP values come next.")
    check(second in undecided and len(undecided) > 2, "The lead over them and several others is undecided.")
    check((contest.points("linear")[contest.focus] < -100).sum() == 2, "A linear model fails on two tables.")
    return Finding(
        "For a number, our selector wins the most duels, but the tables cannot tell it from several rivals.",
        f"On {scope('number')}, BlendNumber wins {contest.shares()[contest.focus].mean:.0f} per cent of its duels "
        f"with {len(contest.rivals())} rivals, and against {len(undecided)} it is undecided. Its typical lead over the "
        f"next, boosted trees ranked by SHAP values, is {to_second.typical.prose('points')} of R². On two tables it "
        "keeps a feature whose outliers ruin a linear model.",
        "league-number",
        "number",
    )


@cache
def unlabelled_finding() -> Finding:
    contest = league("unlabelled")
    _check_advice("unlabelled")
    for other in ["random", *(method for method in PUBLISHED if method != "utsnefs")]:
        check(robustness(contest, contest.focus, other), "It is ahead of it, whatever is left out.")
    check(robustness(contest, contest.focus, "greedy_pca", LEVEL), "It is level with the loss on values.")
    check(contest.versus(contest.focus, "utsnefs").verdict == UNDECIDED, "Against UtSNEFS it is undecided.")
    check(contest.versus("utsnefs", "random").verdict == AHEAD, "UtSNEFS is ahead of random subsets.")
    to_random = contest.versus(contest.focus, "random")
    return Finding(
        "Without labels, select greedily on the first paper's loss. Our addition, ranks for values, gains little.",
        f"On {scope('unlabelled')}, greedy selection on the PCA loss of ranks (GreedyRanks) is level with the same "
        "on the values themselves, and its typical lead over random subsets is "
        f"{to_random.typical.prose('points')} of AUC. It is ahead of four published methods, whose settings were "
        "chosen for images. Against the second paper's method, which is ahead of random subsets here, it is undecided.",
        "league-unlabelled",
        "unlabelled",
    )


@cache
def labels_finding() -> Finding:
    contest = league("multilabel")
    _check_advice("multilabel")
    to_paper = contest.versus(contest.focus, "lasso_fmi")
    check(with_verdict(contest, BEHIND) == ["mddm"], "Of its rivals, only MDDM is ahead.")
    check(contest.versus(contest.focus, "all").verdict == BEHIND, "All features are ahead.")
    check((contest.leads()["p_holm"] > 0.05).all(), "No lead survives the correction.")
    check(to_paper.wins == len(contest.families), "It beats the third paper's method on every table.")
    return Finding(
        "For many labels, no selector is shown to beat plain forward selection, but the tables are few.",
        f"With at most {max(contest.sizes)} features, far fewer than the third paper's method keeps by itself, it "
        f"scores higher than that method on all {scope('multilabel')}, typically by "
        f"{to_paper.typical.prose('points')} of average precision. Keeping all features scores higher still, and so "
        "does MDDM, which mixes them all. No lead survives a correction for the number of comparisons.",
        "league-labels",
        "multilabel",
    )


@cache
def own_size_finding() -> Finding:
    contest, lasso, ours = own_sizes("classes"), "rivals:LassoCV", "rivals:Recommended"
    kept = contest.standings()["per cent kept"]
    check(robustness(contest, lasso, ours, LEVEL), "The two are level, whatever is left out.")
    for method in (lasso, ours):
        check(contest.versus(method, "all").verdict == LEVEL, "Both are level with all features.")
    check(own_sizes("number").versus(ours, lasso).verdict == UNDECIDED, "For a number it is undecided.")
    return Finding(
        "For classes with no size given, a cross-validated Lasso predicts as well as our selector.",
        f"On {scope('classes')}, both are level with all features. On the median table the Lasso keeps "
        f"{kept[lasso].mean:.0f} per cent of the features, and ours {kept[ours].mean:.0f}. For a number, which "
        "of the two is better is undecided.",
        "league-own-size",
        "own-size",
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
        "verdict-flips",
        "verdict-flips",
    )


def league_findings() -> list[Finding]:
    return [classes_finding(), number_finding(), unlabelled_finding(), labels_finding()]
