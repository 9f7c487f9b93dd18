"""The findings of the benchmark's chapters."""

from functools import cache

from subsetlab.chapter import AHEAD, BEHIND, LEVEL, UNDECIDED, Finding, check, robustness

from benchmark.results.leagues import (
    DEVELOPMENT,
    league,
    not_behind,
    own_sizes,
    scope,
    simplest_on_both,
    with_verdict,
)
from benchmark.results.published_rankers import (
    OTHER_JUDGE,
    OTHER_KIND,
    OTHER_SETTING,
    PUBLISHED,
    SAME_KIND,
    cases,
    losing_share,
    reversals,
    varied_tables,
)
from benchmark.results.size_and_method import (
    from_ten_features,
    gains_over_random,
    size_matters_more,
    variance_shares,
)


def _check_advice(task: str) -> None:
    check(simplest_on_both(task) == league(task).focus, "The advised selector is the simplest not behind.")


@cache
def size_finding() -> Finding:
    classes = league("classes")
    shares, gains = variance_shares(classes), gains_over_random(classes)
    for task in ("classes", "number"):
        check(
            size_matters_more(league(task)), "The size explains more than the method, whatever is left out."
        )
    for task in ("classes", "number"):
        longer = variance_shares(from_ten_features(task))
        check(longer["size"].mean < longer["method"].mean, "From ten features on, the size explains no more.")
    check(gains.iloc[-1].low > 0, "Even the weakest selector is ahead of random subsets.")
    return Finding(
        "Among the usual selectors, how many features you keep matters more than how you choose them.",
        f"On {len(classes.families)} tables with classes, the strongest of {len(gains)} selectors typically leads "
        f"random subsets by {gains.iloc[0].mean:.1f} points of AUC, and the weakest still by "
        f"{gains.iloc[-1].mean:.1f}. Keeping from {min(classes.sizes)} to {max(classes.sizes)} features explains "
        f"{shares['size'].prose('per cent', '.0f')} of the variance of their scores on a table, and the method "
        f"{shares['method'].mean:.0f} per cent. The same holds for predicting a number. It is the short lists that "
        "cost: from ten features on, the size explains no more than the method.",
        "benchmark-findings",
        "size",
    )


@cache
def classes_finding() -> Finding:
    contest, forward = league("classes"), "greedy_least_squares"
    to_forward = contest.versus(contest.focus, forward)
    check(robustness(contest, contest.focus), "BlendClasses wins the most duels, whatever is left out.")
    check(robustness(contest, contest.focus, forward, LEVEL), "Forward selection is level, likewise.")
    check(not_behind(contest)[0] == forward, "Forward selection is the simplest that is not behind.")
    ahead, level = with_verdict(contest, AHEAD), with_verdict(contest, LEVEL)
    check(
        len(ahead) + len(level) == len(contest.rivals()), "BlendClasses is ahead of or level with each rival."
    )
    for part in (contest.at([50]), league("classes", DEVELOPMENT)):
        check(part.versus(contest.focus, forward).verdict == AHEAD, "There forward selection is behind.")
    return Finding(
        "For classes, our selector wins the most duels, but plain forward selection is level with it.",
        f"On {scope('classes')}, BlendClasses wins {contest.shares()[contest.focus].mean:.0f} per cent of its "
        f"duels with {len(contest.rivals())} rivals. It is ahead of {len(ahead)} and level with the other "
        f"{len(level)}, that is, within one point of AUC. Its typical lead over forward selection (greedy least "
        f"squares), the simplest of those, is {to_forward.typical.prose('points')}. Forward selection does fall "
        "behind with 50 features, and on the tables on which we designed ours.",
        "league-classes",
        "classes",
    )


@cache
def number_finding() -> Finding:
    contest, second = league("number"), "rivals:BoostedShap"
    to_second = contest.versus(contest.focus, second)
    by_trees = contest.judged_by(["forest", "boosting"])
    _check_advice("number")
    check(robustness(contest, contest.focus), "BlendNumber wins the most duels, whatever is left out.")
    check(contest.rivals()[0] == second, "Boosted SHAP comes next.")
    check(with_verdict(contest, AHEAD) == contest.rivals(), "It is ahead of every rival.")
    check(
        (contest.leads().loc[contest.rivals(), "p_holm"] < 0.05).all(), "Each lead survives the correction."
    )
    check(
        by_trees.versus(contest.focus, second).verdict == LEVEL, "Under the judges with trees they are level."
    )
    return Finding(
        "For a number, our selector wins the most duels, but two of its four judges favour it.",
        f"On {scope('number')}, BlendNumber wins {contest.shares()[contest.focus].mean:.0f} per cent of its duels, "
        f"and is ahead of all {len(contest.rivals())} rivals. Its typical lead over the next, a ranking by SHAP "
        f"values in boosted trees, is {to_second.typical.prose('points')} of R². It selects with the same kinds of "
        "model as two of the judges, and under the other two it is level with that rival. These tables also "
        "prompted us to guard the linear judge against wild values, so they do not fully confirm the result.",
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
    check(robustness(contest, "utsnefs", "random"), "UtSNEFS is ahead of random subsets.")
    above = contest.ranking()[: contest.place - 1]
    check(above and set(above) <= set(with_verdict(contest, LEVEL)), "It is level with those above it.")
    to_random, to_all = contest.versus(contest.focus, "random"), contest.versus("all", contest.focus)
    check(to_all.verdict == AHEAD, "All features are ahead.")
    return Finding(
        "Without labels, select greedily on the first paper's PCA loss. Our addition, ranks for values, gains little.",
        f"On {scope('unlabelled')}, greedy selection on the PCA loss of ranks (GreedyRanks) has place {contest.place} "
        f"of {len(contest.ranking())}, and is level with the methods above it and with the same loss on plain values. "
        f"Its typical lead over random subsets is {to_random.typical.prose('points')} of AUC, but all features are "
        f"another {to_all.typical.mean:.1f} ahead. It is ahead of four published methods, whose settings were chosen "
        "for images. Against the second paper's method, which is ahead of random subsets here, it is undecided.",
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
        f"With at most {max(contest.sizes)} features, where the third paper keeps hundreds, it "
        f"scores higher than that paper's method on all {scope('multilabel')}, typically by "
        f"{to_paper.typical.prose('points')} of average precision. Keeping all features scores higher still, and so "
        "does MDDM, which mixes them all. No lead survives a correction for the number of comparisons.",
        "league-labels",
        "multilabel",
    )


@cache
def survival_finding() -> Finding:
    contest = league("survival")
    to_random, to_lasso = (contest.versus(contest.focus, other) for other in ("random", "rivals:CoxLasso"))
    _check_advice("survival")
    check(not with_verdict(contest, BEHIND), "No selector is ahead of it.")
    check(
        robustness(contest, contest.focus, "random"), "It is ahead of random subsets, whatever is left out."
    )
    for other in (contest.ranking()[0], "rivals:CoxLasso"):
        check(
            contest.versus(contest.focus, other).verdict == LEVEL,
            "It is level with the leader and the Lasso.",
        )
    return Finding(
        "For survival, no selector is shown to beat a plain correlation.",
        f"On {scope('survival')}, scoring each feature by its correlation with the martingale residuals typically "
        f"leads random subsets by {to_random.typical.prose('points')} of concordance. It has only place "
        f"{contest.place} of {len(contest.ranking())}, but is level with the leader and with the Cox Lasso, over "
        f"which its lead is {to_lasso.typical.prose('points')}.",
        "league-survival",
        "survival",
    )


@cache
def own_size_finding() -> Finding:
    contest, lasso, ours = own_sizes("classes"), "rivals:LassoCV", "rivals:Recommended"
    kept = contest.standings()["per cent kept"]
    check(robustness(contest, lasso, ours, LEVEL), "The two are level, whatever is left out.")
    for method in (lasso, ours):
        check(contest.versus(method, "all").verdict == LEVEL, "Both are level with all features.")
    fewer = int((contest.kept()[ours] < contest.kept()[lasso]).sum())
    check(fewer > len(contest.families) / 2, "Ours keeps fewer on most of the tables.")
    time = contest.relative_time(ours)[lasso]
    check(time.high < 1, "The Lasso is faster.")
    check(own_sizes("number").versus(ours, lasso).verdict == UNDECIDED, "For a number it is undecided.")
    return Finding(
        "For classes with no size given, a cross-validated Lasso predicts as well as our selector.",
        f"On {scope('classes')}, both are level with all features, and the Lasso takes {100 * time.mean:.0f} per "
        f"cent as long as ours. It keeps a median of {kept[lasso].mean:.0f} per cent of the features and ours "
        f"{kept[ours].mean:.0f}, and ours keeps fewer on {fewer} of the tables. For a number, which of the two "
        "predicts better is undecided.",
        "league-own-size",
        "own-size",
    )


def random_finding() -> Finding:
    shares = reversals()
    by_judge, by_setting = shares[OTHER_JUDGE], shares[OTHER_SETTING]
    by_table, by_alike = shares[OTHER_KIND], shares[SAME_KIND]
    check(min(by_table.low, by_alike.low) > max(by_judge.high, by_setting.high), "The table matters most.")
    check(abs(by_table.mean - by_alike.mean) < 5, "A table of the same kind does so about as often.")
    return Finding(
        "Whether a published method is worse than random depends mostly on the table.",
        f"We judged five published methods that use no labels on {cases()['dataset'].nunique()} tables with three "
        f"classifiers. In {100 * losing_share():.0f} per cent of those comparisons, the method is more than a point "
        f"behind random subsets. A table of another kind turns such a loss into a lead {by_table.mean:.0f} per cent of "
        "the time, and one of the same kind about as often. Another classifier does so "
        f"{by_judge.mean:.0f} per cent of the time, and another setting of the method {by_setting.mean:.0f} per cent, "
        f"on the {len(varied_tables())} tables where we tried several.",
        "benchmark-findings",
        "worse-than-random",
    )


def league_findings() -> list[Finding]:
    return [classes_finding(), number_finding(), unlabelled_finding(), labels_finding()]
