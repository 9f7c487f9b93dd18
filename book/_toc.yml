format: jb-book
root: index
parts:
  - caption: Before you start
    chapters:
      - file: chapters/advice
      - file: chapters/comparing
      - file: chapters/leakage
      - file: chapters/honesty
      - file: chapters/validation
      - file: chapters/needed
  - caption: Three losses and their biases
    chapters:
      - file: chapters/bias-losses
      - file: chapters/bias-dynamics
      - file: chapters/bias-fronts
      - file: chapters/bias-claim
      - file: chapters/bias-repairs
      - file: chapters/bias-search
  - caption: Ranking without labels
    chapters:
      - file: chapters/ranking-method
      - file: chapters/ranking-benchmark
      - file: chapters/ranking-ablation
  - caption: Many labels
    chapters:
      - file: chapters/multilabel-method
      - file: chapters/multilabel-comparison
      - file: chapters/multilabel-stages
  - caption: The wide benchmark
    chapters:
      - file: chapters/benchmark-findings
      - file: chapters/benchmark
      - file: chapters/leaderboard
      - file: chapters/league-classes
      - file: chapters/league-number
      - file: chapters/league-unlabelled
      - file: chapters/league-labels
      - file: chapters/league-survival
      - file: chapters/league-own-size
      - file: chapters/methods
  - caption: Manual
    chapters:
      - file: manual/reproduce
      - file: manual/own-data
      - file: manual/tested-model
      - file: manual/files
      - file: manual/compare
      - file: manual/extend
      - file: manual/formats
      - file: manual/datasets
      - file: manual/api
  - caption: Appendix
    chapters:
      - file: chapters/glossary
      - file: chapters/departures
      - file: chapters/cost
      - file: chapters/reproduced
      - file: runs/index
      - file: chapters/references
