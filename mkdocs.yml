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
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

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
      - tutorials/researcher.md
      - tutorials/localisation-lead.md
      - tutorials/campaign-owner.md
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
      - literature.md
  - What goes wrong:
      - errors.md
      - localisation.md
      - suites.md
  - What people say:
      - campaigns.md
      - adaptive.md
      - human.md
  - How far to trust a score:
      - meta.md
      - confidence.md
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
