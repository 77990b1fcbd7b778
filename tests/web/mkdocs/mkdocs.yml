site_name: Survey
site_url: https://example.org/survey/
theme:
  name: material
extra_javascript:
  - path: plot.mjs
    type: module
markdown_extensions:
  - abbr
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - tables
  - pymdownx.details
  - pymdownx.superfences
  - pymdownx.tabbed
  - pymdownx.tasklist
