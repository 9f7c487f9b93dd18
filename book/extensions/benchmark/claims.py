"""The findings of the benchmark's chapters."""

from functools import cache

from subsetlab.chapter import AHEAD, BEHIND, LEVEL, UNDECIDED, Finding, League, check, robustness

from benchmark.results.leagues import (
    DEVELOPMENT,
    league,
    lowest_corrected_p,
    not_behind,
    own_sizes,
    selectors_of,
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
    leads_by_size,
    size_matters_more,
    variance_shares,
    wide_enough,
)
from benchmark.results.wide_tables import wide_league


def _tables(contest: League) -> str:
    """Such as "40 tables from 30 sources". A finding stands before its page has introduced families."""
    tables = f"{len(contest.families)} tables"
    return tables if contest.families.is_unique else f"{tables} from {contest.families.nunique()} sources"


def _check_advice(task: str) -> None:
    check(simplest_on_both(task) == league(task).focus, "The advised selector is the simplest not behind.")


@cache
def size_finding() -> Finding:
    classes = league("classes")
    shares = variance_shares(classes)
    for task in ("classes", "number"):
        check(
            size_matters_more(league(task)), "The size explains more than the method, whatever is left out."
        )
    for task in ("classes", "number"):
        longer = variance_shares(from_ten_features(task))
        check(longer["size"].mean < longer["method"].mean, "From ten features on, the size explains no more.")
    lost = leads_by_size("classes")["all features over median selector"]
    with_twenty = wide_enough("classes").at([20])
    for method in selectors_of(classes):
        check(
            with_twenty.versus("all", method).typical.mean < 1, "With twenty, each is within a point of all."
        )
    return Finding(
        "Among the usual methods, how many features you keep matters more than how you choose them.",
        "It is the short lists that cost. Keep three features, and a typical method predicts classes "
        f"{lost[3].mean:.1f} points worse than with all of them. Keep twenty, and each of "
        f"{len(selectors_of(classes))} methods typically comes within a point of all features.",
        "benchmark-findings",
        "size",
        f"The loss with three is {lost[3].prose('points')} of AUC. On {len(classes.families)} tables with classes, "
        f"keeping from {min(classes.sizes)} to {max(classes.sizes)} features explains "
        f"{shares['size'].prose('per cent', '.0f')} of the variance of the scores on a table, and the method "
        f"{shares['method'].mean:.0f} per cent. For predicting a number, too, the size explains more. From ten "
        "features on it no longer does, but for classes little is then left to gain from either.",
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
    for part in (contest.at([50]), league("classes", DEVELOPMENT), wide_league("classes")):
        check(part.versus(contest.focus, forward).verdict == AHEAD, "There forward selection is behind.")
    on_wide = wide_league("classes").versus(contest.focus, forward).typical
    check(len(level) == 9, "Nine rivals are level with it.")
    firm = [rival for rival in level if robustness(contest, contest.focus, rival, LEVEL)]
    check(len(firm) == len(level) - 1, "All but one stay level, whatever is left out.")
    return Finding(
        "For classes, nine standard methods come within a point of our own, BlendClasses.",
        "The simplest is forward selection, which adds the most useful feature, one at a time. On wide tables, with "
        f"hundreds or thousands of features, it falls {on_wide.mean:.0f} points behind, so there use BlendClasses.",
        "league-classes",
        "classes",
        f"On {_tables(contest)}, forward selection is {to_forward.typical.prose('points')} of AUC short of "
        "BlendClasses. All but one of the nine stay within a point if any one table, judge or size is left out, and "
        f"BlendClasses is ahead of its other {len(ahead)} rivals. Forward selection also falls behind with 50 "
        "features, and on the tables on which we designed ours. The result on wide tables includes some of those.",
    )


@cache
def number_finding() -> Finding:
    contest, second = league("number"), "rivals:BoostedShap"
    to_second = contest.versus(contest.focus, second)
    by_trees = contest.judged_by(["forest", "boosting"])
    _check_advice("number")
    check(robustness(contest, contest.focus), "BlendNumber wins the most duels, whatever is left out.")
    leads = contest.leads().loc[contest.rivals(), "typical"]
    check(leads.map(lambda lead: lead.mean).idxmin() == second, "Boosted SHAP is the closest.")
    check(with_verdict(contest, AHEAD) == contest.rivals(), "It is ahead of every rival.")
    check(
        (contest.leads().loc[contest.rivals(), "p_holm"] < 0.05).all(), "Each lead survives the correction."
    )
    check(
        by_trees.versus(contest.focus, second).verdict == LEVEL, "Under the judges with trees they are level."
    )
    return Finding(
        "For regression, use our BlendNumber.",
        f"BlendNumber beat all {len(contest.rivals())} rivals, and the closest by {to_second.typical.mean:.1f} points "
        "of R². But when a forest or boosted trees use the features, ranking them by SHAP values does as well.",
        "league-number",
        "number",
        f"On {_tables(contest)}, it typically leads the ranking by SHAP values in boosted trees by "
        f"{to_second.typical.prose('points')}. Four models score each choice, and it selects with two of the same "
        "kinds, which favours it. These tables also prompted us to guard the linear one against wild values, so they "
        "do not fully confirm the result.",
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
        "Without labels, keep the features that best rebuild the whole table.",
        "This is the first paper's idea, and it did beat random features, by "
        f"{to_random.typical.mean:.1f} points of AUC. Keeping all features was better by another "
        f"{to_all.typical.mean:.1f}.",
        "league-unlabelled",
        "unlabelled",
        f"On {_tables(contest)}, those two gaps are {to_random.typical.prose('points')} and "
        f"{to_all.typical.prose('points')}. They are those of GreedyRanks, which takes that loss on ranks. It has "
        f"place {contest.place} of {len(contest.ranking())}, and is within a point of the methods above it and of "
        "the same loss on plain values, so the ranks, our addition, gain little. It is ahead of four published "
        "methods, whose settings were chosen for images. Against the second paper's method it is undecided.",
    )


@cache
def labels_finding() -> Finding:
    contest = league("multilabel")
    _check_advice("multilabel")
    to_paper = contest.versus(contest.focus, "lasso_fmi")
    check(with_verdict(contest, BEHIND) == ["mddm"], "Of its rivals, only MDDM is ahead.")
    check(contest.versus(contest.focus, "all").verdict == BEHIND, "All features are ahead.")
    check(contest.versus("all", contest.focus).wins == len(contest.families), "They win on every table.")
    check(lowest_corrected_p(contest) > 0.05, "No lead could survive the correction.")
    check(to_paper.wins == len(contest.families), "It beats the third paper's method on every table.")
    return Finding(
        "For many labels, start with plain forward selection.",
        f"No other selector was shown to beat it, but we have only {len(contest.families)} tables. Keeping all "
        "features scored higher on every one.",
        "league-labels",
        "multilabel",
        f"With at most {max(contest.sizes)} features, where the third paper keeps hundreds, it scores higher than "
        f"that paper's method on all {_tables(contest)}, typically by {to_paper.typical.prose('points')} of "
        "average precision. MDDM, which mixes all the features, scores higher still. The tables are so few that no "
        "lead, however large, could survive a correction for the number of comparisons.",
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
        "For survival, start with a plain correlation.",
        "Scoring each feature alone, against how early the events came, beat random features by "
        f"{to_random.typical.mean:.1f} points of concordance. No selector was shown to do better, not even the Cox "
        "Lasso.",
        "league-survival",
        "survival",
        f"The score is the correlation with the martingale residuals. On {_tables(contest)}, it typically leads "
        f"random subsets by {to_random.typical.prose('points')}. It has only place {contest.place} of "
        f"{len(contest.ranking())}, but is within a point of the selector in first place and of the Cox "
        f"Lasso, over which its lead is {to_lasso.typical.prose('points')}.",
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
        "For classes, if you do not know how many features to keep, a cross-validated Lasso will do.",
        "Like our selector, it predicts within a point of all features, and it is faster. But it typically keeps "
        f"{kept[lasso].mean:.0f}% of the features, where ours keeps {kept[ours].mean:.0f}%.",
        "league-own-size",
        "own-size",
        f"On {_tables(contest)}, those medians are {kept[lasso].prose('per cent', '.0f')} and "
        f"{kept[ours].prose('per cent', '.0f')}, and ours keeps fewer on {fewer} of the tables. The Lasso takes "
        f"{100 * time.mean:.0f} per cent as long as ours. For a number, which of the two predicts better is "
        "undecided.",
    )


def random_finding() -> Finding:
    shares = reversals()
    by_judge, by_setting = shares[OTHER_JUDGE], shares[OTHER_SETTING]
    by_table, by_alike = shares[OTHER_KIND], shares[SAME_KIND]
    check(min(by_table.low, by_alike.low) > max(by_judge.high, by_setting.high), "The table matters most.")
    check(abs(by_table.mean - by_alike.mean) < 5, "A table of the same kind does so about as often.")
    check(all(share.low < 50 < share.high for share in (by_table, by_alike)), "That is about half.")
    return Finding(
        "Whether a published method is worse than random depends mostly on the table.",
        f"Five methods that use no labels lost to random features in {losing_share():.0%} of our comparisons. On "
        "another table, about half of those losses became wins.",
        "benchmark-findings",
        "worse-than-random",
        f"We judged them on {cases()['dataset'].nunique()} tables with three classifiers, and a loss is one of more "
        f"than a point. A table of another kind turns it into a lead in {by_table.prose('per cent', '.0f')} of the "
        "cases, and one of the same kind about as often. Another classifier does so in "
        f"{by_judge.mean:.0f} per cent, and another setting of the method in {by_setting.mean:.0f} per cent, on the "
        f"{len(varied_tables())} tables where we tried several.",
    )


def league_findings() -> list[Finding]:
    return [classes_finding(), number_finding(), unlabelled_finding(), labels_finding()]
