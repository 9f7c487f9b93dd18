title: subsetlab
author: the subsetlab authors
copyright: "2026–2027"
bibtex_bibfiles: [references.bib]
only_build_toc_files: false
exclude_patterns: ["notebooks", "extensions", "results", "studies", "runs/.*", "**/.ipynb_checkpoints"]

execute:
  execute_notebooks: inline # for chapters; the notebooks that papermill has run turn it off for themselves
  timeout: 600
  stderr_output: show

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

html:
  use_repository_button: false

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, subsetlab.study.rendering]
  config:
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_eval_name_regex: ".*"
    smartquotes: false # or the "values" of parameters get curly quotes, and --flags a dash
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_typehints: none
    autodoc_class_signature: mixed
    napoleon_use_param: false
    napoleon_use_ivar: true
    strip_signature_backslash: true # or attributes lose their last underscore
    nitpick_ignore_regex: [["py:.*", ".*"]] # types of other libraries cannot be looked up offline
    copybutton_exclude: .linenos, .gp, .go # Pygments' classes for a prompt and for output
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_theme_options:
      navbar_persistent: [] # without this the menu button is dead
      use_download_button: false
      use_fullscreen_button: false
      home_page_in_toc: true
      show_navbar_depth: 1
