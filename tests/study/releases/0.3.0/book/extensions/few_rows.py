from subsetlab.template import Protocol, accuracy, make_judge, stratified_split


class FewRows(Protocol):
    def splits(self, data, seed):
        return [stratified_split(data, 0.9, seed)]

    def headline_score(self, part, seed):
        return accuracy(make_judge("linear", "classes", seed), part)

    def score(self, trial, reduction):
        part = reduction.of(trial.part)
        yield "scores", {"size": part.X.shape[1], "score": self.headline_score(part, trial.seed)}
