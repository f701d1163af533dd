- id: renamer
  name: renamer
  description: Stop retired names from coming back, and new files from breaking a naming convention.
  entry: renamer check  # the framework has put unstaged changes aside, unless it was told to check them
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  require_serial: true
- id: renamer-fix
  name: renamer (fix)
  description: Make the edits and moves that the rules in the repository still ask for.
  entry: renamer check --fix
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  require_serial: true
