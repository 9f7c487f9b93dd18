"""The tasks of feature selection, and the words that users may type for them."""

from enum import StrEnum

from subsetlab.names import check_name


class Task(StrEnum):
    """What is known of each row when features are chosen. The values are the names that studies store."""

    CLASSES = "classes"
    NUMBER = "number"
    UNLABELLED = "unlabelled"
    MULTILABEL = "multilabel"
    SURVIVAL = "survival"

    @classmethod
    def read(cls, spelling: str) -> "Task":
        """The task that a flag, an argument or a study file names."""
        check_name(spelling, SPELLINGS, "task")
        return SPELLINGS[spelling]

    @property
    def term(self) -> str:
        """The field's own word for it, which ``subsetlab select`` shows."""
        return _TERMS[self]

    @property
    def measure(self) -> str:
        """The name of the score by which the benchmark judges it."""
        return _MEASURES.get(self, "AUC")


_TERMS = {
    Task.CLASSES: "classification",
    Task.NUMBER: "regression",
    Task.UNLABELLED: "unsupervised",
    Task.MULTILABEL: "multilabel",
    Task.SURVIVAL: "survival",
}
_MEASURES = {Task.NUMBER: "R²", Task.MULTILABEL: "average precision", Task.SURVIVAL: "concordance"}
SPELLINGS = {
    **{task.value: task for task in Task},
    **{term: task for task, term in _TERMS.items()},
    "supervised": Task.CLASSES,
    "labels": Task.MULTILABEL,
}
