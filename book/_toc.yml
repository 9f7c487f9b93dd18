format: jb-book
root: index
parts:
  - caption: The guide
    chapters:
      - file: chapters/advice
      - file: chapters/comparing
  - caption: "Paper 1: what to search for"
    chapters:
      - file: chapters/bias-summary
      - file: chapters/bias-losses
      - file: chapters/bias-dynamics
      - file: chapters/bias-fronts
      - file: chapters/bias-claim
      - file: chapters/bias-repairs
      - file: chapters/bias-search
  - caption: "Paper 2: ranking without labels"
    chapters:
      - file: chapters/ranking-summary
      - file: chapters/ranking-method
      - file: chapters/ranking-benchmark
      - file: chapters/ranking-ablation
  - caption: "Paper 3: many labels"
    chapters:
      - file: chapters/multilabel-summary
      - file: chapters/multilabel-method
      - file: chapters/multilabel-comparison
      - file: chapters/multilabel-stages
  - caption: The benchmark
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
  - caption: Your own table
    chapters:
      - file: manual/own-data
      - file: manual/tested-model
      - file: manual/files
      - file: chapters/leakage
      - file: chapters/needed
      - file: chapters/honesty
      - file: chapters/validation
  - caption: Rerun and extend
    chapters:
      - file: manual/reproduce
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
