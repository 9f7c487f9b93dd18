format: jb-book
root: index
chapters:
  - file: chapters/mine
  - file: runs/index
  - file: chapters/references
