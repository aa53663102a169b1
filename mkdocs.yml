site_name: lyapunov
site_description: Certified step sizes for variance-reduced methods
use_directory_urls: false
theme:
  name: material
  font: false  # the mathematics is MathML, so nothing is fetched from a network
markdown_extensions:
  - tables
  - pymdownx.superfences
  - lyapunov.documents.formats.site  # TeX becomes MathML as the site is built
validation:
  anchors: warn
nav:
  - Start: index.md
  - Three jobs:
      - engineer.md
      - reviewer.md
      - researcher.md
  - Commands:
      - certify.md
      - run.md
      - falsify.md
      - derivations/index.md
  - Proofs:
      - VR-AGDA: derivations/vr-agda.md
      - VR-AGDA, per block: derivations/vr-agda-per-block.md
      - SVRG++: derivations/svrg-plus-plus.md
      - misprints.md
      - What you must trust: trusted.md
  - Reference:
      - methods.md
      - format.md
      - api.md
      - data.md
      - solvers.md
      - benchmarks.md
      - architecture.md
