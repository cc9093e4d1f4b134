site_name: mtgauge
site_description: "Evaluate machine translation: which system is best, and how sure is that?"
site_dir: build/site
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # so that a page fetches nothing from other hosts
  features: [navigation.sections, navigation.footer, toc.integrate, content.code.copy, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

plugins:
  - search:
      separator: '[\s\-,:=/()\[\]"]+' # so that a word is found after a bracket or an equals sign too

extra_css: [theme/style.css]
extra_javascript: [theme/search.js]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - Start:
      - index.md
      - install.md
      - choosing.md
  - Tutorials:
      - For a researcher: tutorials/researcher.md
      - For a localisation lead: tutorials/localisation-lead.md
      - For a campaign's owner: tutorials/campaign-owner.md
  - Which system is best:
      - comparing.md
      - leaderboards.md
      - report.md
      - papers.md
  - Files:
      - inputs.md
      - documents.md
      - judgments.md
      - study.md
      - formats.md
  - Metrics:
      - scoring.md
      - metrics.md
      - neural.md
      - judge.md
      - Older metrics: literature.md
  - What goes wrong:
      - errors.md
      - localisation.md
      - suites.md
  - What people say:
      - Campaigns: campaigns.md
      - Adaptive designs: adaptive.md
      - human.md
  - How far to trust a score:
      - meta.md
      - Quality estimation: confidence.md
  - In your own programs:
      - python.md
      - training.md
      - sacrebleu.md
      - tuning.md
      - smt.md
  - Reference:
      - reference/commands.md
      - reference/metrics.md
      - reference/python.md
  - The project:
      - upgrading.md
      - benchmarks.md
      - development.md
