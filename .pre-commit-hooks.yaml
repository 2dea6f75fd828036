- id: codemap-broken
  name: codemap (what this commit breaks)
  description: Fail if the staged change leaves an import, a use or a call dangling.
  entry: scan-query diff-impact --staged --fail-on-broken --format text
  language: golang
  # A commit that only deletes files matches no file type.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
