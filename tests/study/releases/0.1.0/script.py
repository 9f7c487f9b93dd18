"""A program written for subsetlab 0.1.0, with documented imports. What it printed then is in script.out."""

import numpy as np
from sklearn.preprocessing import scale

from subsetlab.chapter import Results, estimate
from subsetlab.datasets import load, make_taxonomy, make_topics
from subsetlab.multilabel import MLkNN, scores
from subsetlab.objectives import PCALoss
from subsetlab.selectors import MCFS, FisherScore, LaplacianScore, ParetoSelector

wine = load("wine")
X = scale(wine.X)
for selector in (FisherScore, LaplacianScore, MCFS):
    print(selector.__name__, selector(n_features_to_select=3).fit(X, wine.y).get_support(indices=True))
print(PCALoss(X, n_components=3)(np.eye(13, dtype=bool)[:2]).round(4))
front = ParetoSelector(objective="pca_loss", max_features=3, n_features_to_select=2, random_state=0).fit(X)
print(front.get_support(indices=True), front.transform(X).shape)
print(make_taxonomy(random_state=0).X.shape)
topics = make_topics(200, n_features=60, random_state=0)
votes = MLkNN(n_neighbors=10, smoothing=1.0).fit(topics.X[:150], topics.y[:150]).predict_proba(topics.X[150:])
print(round(scores(topics.y[150:], votes)["average_precision"], 4))
print(estimate([0.7, 0.8, 0.75]))
print(Results("mine").table("scores", template="ranking").groupby("selector")["accuracy"].mean().round(4).to_dict())
