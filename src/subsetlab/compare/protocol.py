"""The paragraphs that state how a comparison was made, with every cut of rows and columns."""

from typing import Any

from subsetlab import __version__
from subsetlab.basics.tasks import Task
from subsetlab.compare.contest import Contest
from subsetlab.compare.plan import OWN
from subsetlab.compare.sources import Sources
from subsetlab.compare.survey import Survey
from subsetlab.datasets import CATALOGUE
from subsetlab.judges import describe_judge
from subsetlab.league.duels import MARGIN, TIE
from subsetlab.league.intervals import MIN_FAMILIES
from subsetlab.league.standings import BASELINES
from subsetlab.outputs.paragraphs import Cite, Paragraph
from subsetlab.protocols.entrants import setting_name
from subsetlab.report.style import label
from subsetlab.report.tables import words


def _listed(names: list[Cite]) -> Paragraph:
    """As ``words`` lists them: "a, b and c"."""
    parts: Paragraph = [names[0]]
    for name in names[1:]:
        parts += [" and " if name is names[-1] else ", ", name]
    return parts


def rules() -> list[Paragraph]:
    """What holds in every league."""
    folds: Paragraph = [
        Cite(f"We compared the methods with subsetlab {__version__}", ["subsetlab"]),
        ". Each table was divided into folds, "
        "which keep classes balanced, and in which equal rows and the rows of one group stay together. Every method "
        "met the same folds, and chose the same numbers of features on the training rows alone. Missing values were "
        "filled with the median of the training rows, and categories became 0/1 features. One or more models, the "
        "judges, were trained on the chosen features and scored on the test rows. A method's score on a table is the "
        "mean over judges, sizes and folds, and differences are in percentage points. Nothing was tuned in these "
        "runs. The baselines are random subsets of the same sizes, and all features.",
    ]
    duels: Paragraph = [
        "On each table, a method duels with every other one but the baselines. The higher score wins, and a gap under "
        f"{TIE:g} points gives each a half. Methods are ranked by the share of duels that they win. Related tables "
        "form a family, which counts once, and the share's 95% interval comes from resampling the families. A method "
        "that fails or runs out of time on a table gets the score of random subsets there. A verdict rests on the "
        "typical lead, which is the Hodges–Lehmann estimate over the families, with the 95% interval of Wilcoxon's "
        f"signed-rank test. It is level if the whole interval is within {MARGIN:g} point of zero, ahead or behind if "
        f"the interval excludes zero, and otherwise undecided, as it always is with fewer than {MIN_FAMILIES} "
        "families. The p value is that of the same test, with ",
        Cite("Holm's correction", ["holm1979"]),
        " for all the comparisons of one new method in one league; the verdicts are not corrected. A mean lead has "
        "Student's interval over the families, and a median that of the sign test. ",
        Cite("Mean ranks are compared by the tests of Friedman and Nemenyi", ["demsar2006"]),
        ".",
    ]
    return [folds, duels]


def task_protocol(contests: list[Contest], sources: Sources) -> list[Paragraph]:
    """A paragraph on the methods, one for each role of tables, and without labels one on the clustering."""
    paragraphs = [_methods(contests, sources), *(_tables(contest.surveys, sources) for contest in contests)]
    if contests[0].task == Task.UNLABELLED:
        paragraphs.append([_clustering(contests[0])])
    return paragraphs


def _methods(contests: list[Contest], sources: Sources) -> Paragraph:
    contest = contests[0]
    parts: Paragraph = []
    for entrant in contest.entrants:
        setting = setting_name(entrant.setting) if entrant.setting else "no parameter to set"
        parts += [Cite(entrant.key, sources.of_entrant(entrant.selector)), f" has {setting}. "]
    methods = dict.fromkeys(name for contest in contests for name in contest.league.points())
    rivals = [name for name in methods if name not in (*contest.keys, *BASELINES)]
    named = _listed([Cite(label(name), sources.of_method(name) or ["subsetlab"]) for name in rivals])
    sentences = [", each as subsetlab implements and sets it."]
    sentences += [
        f"On a wide table, {label(name)} {sources.cut_by(name)}." for name in rivals if sources.cut_by(name)
    ]
    if absent := contest.surveys[0].table.left_out:
        sentences.append(f"Left out, as they were not installed: {words(absent)}.")
    if contest.task == Task.UNLABELLED:
        sentences.append(
            "No selector saw the classes. One that needs a number of clusters was told how many classes there are."
        )
        for name, settings in contest.surveys[0].table.rivals.items():
            if count := settings.get("n_clusters"):
                sentences.append(f"The rival {label(name)} is an exception, and always has {count} clusters.")
    if contest.task == Task.SURVIVAL:
        sentences.append(
            "The target is a right-censored time. The folds share out the events evenly, and concordance is Harrell's."
        )
    if any(contest.role != OWN for contest in contests):
        sentences.append(
            "On the benchmark's tables the rivals' scores and times are the stored ones. Those times may come from "
            "another machine, so only large differences in time mean anything."
        )
    return [*parts, "The rivals are ", *named, " ".join(sentences)]


def _tables(surveys: list[Survey], sources: Sources) -> Paragraph:
    table = surveys[0].table
    parameters = table.model.parameters
    named = _listed([_named(survey, sources) for survey in surveys])
    whose = "Our" if table.role == OWN else "The benchmark's"
    opening = f"{whose} {table.role} table is" if len(surveys) == 1 else f"{whose} {table.role} tables are"
    judges = words(_judge(judge, table.task, parameters["judge_params"]) for judge in parameters["judges"])
    score = table.task.measure.replace("AUC", "the area under the ROC curve (AUC)")
    sentences = [
        f"We used {parameters['n_folds']} folds, the sizes {words(map(str, parameters['sizes']))} as far as they "
        f"are below a table's width, {parameters['draws']} draws of random subsets, and a limit of "
        f"{parameters['limit_seconds']:g} CPU seconds for a fit.",
        f"The {'judge is' if len(parameters['judges']) == 1 else 'judges are'} {judges}, scored by {score}.",
        *_cuts(surveys),
    ]
    if table.role == "development":
        sentences.append("The selectors of subsetlab were designed on these tables, which flatters them.")
    parts = [f"{opening} ", *named, f". {' '.join(sentences)}"]
    if table.role == OWN:
        parts += [
            Cite(" An interval on one table is corrected for the overlap of its folds", ["nadeau2003"]),
            ".",
        ]
        parts += [
            f" Notes on {survey.table.name}: {' '.join(survey.notices)}"
            for survey in surveys
            if survey.notices
        ]
    return parts


def _named(survey: Survey, sources: Sources) -> Cite:
    """A user's table has no source in which a reader could look up its shape."""
    name = survey.table.name
    if survey.table.role == OWN:
        return Cite(f"{name} ({survey.rows:,} rows and {survey.features:,} features)")
    return Cite(label(name), sources.of_table(name))


def _judge(name: str, task: Task, parameters: dict[str, dict[str, Any]]) -> str:
    described = describe_judge(name, Task.CLASSES if task == Task.UNLABELLED else task)
    return f"{described} ({setting_name(parameters[name])})" if name in parameters else described


def _cuts(surveys: list[Survey]) -> list[str]:
    parameters = surveys[0].table.model.parameters
    max_rows, max_columns = parameters["max_rows"], parameters["max_columns"]
    long, wide, trimmed, dropped = [], [], [], []
    for survey in surveys:
        name = label(survey.table.name)
        if survey.rows > max_rows:
            long.append(f"{name} (of {survey.rows:,})")
        if survey.features > len(survey.folds.columns):
            wide.append(f"{name} (of {survey.features:,})")
        if survey.folds.left_out:
            n_rows = min(survey.rows, max_rows) - len(survey.folds.rows)
            trimmed.append(f"{name} (classes: {len(survey.folds.left_out)}, rows: {n_rows:,})")
        if columns := CATALOGUE.get(survey.table.name, {}).get("drop"):
            dropped.append(f"{name} ({len(columns):,})")
    sentences = ["No table was cut to a sample of its rows.", "No table was cut to a sample of its features."]
    if long:
        sentences[0] = f"A seeded sample of {max_rows:,} rows was used for {words(long)}."
    if wide:
        sentences[1] = (
            f"A seeded sample of {max_columns:,} features, the same for all methods, was used for {words(wide)}."
        )
    if trimmed:
        sentences.append(f"Classes that could not be in every fold were left out of {words(trimmed)}.")
    if dropped:
        sentences.append(
            "Columns that are no predictors, such as names, other targets and columns that give the target away, "
            f"were dropped from {words(dropped)}; the catalogue of subsetlab names them."
        )
    return sentences


def _clustering(contest: Contest) -> str:
    text = (
        "For clustering, the chosen features were standardised by the training rows, and the test rows were divided by "
        "one seeded start of k-means into as many clusters as they have classes. Its accuracy is that of the best "
        "matching of clusters to classes, and NMI is their normalised mutual information."
    )
    if contest.all_rows.empty:
        return text
    return (
        f"{text} We also report the protocol that is usual in the field: the features are chosen on all rows of the "
        "sample, the same rows are clustered, and each method's best size on each table counts. Those scores are "
        "optimistic, since nothing is held out and the labels choose the size; random subsets get the same advantage."
    )
