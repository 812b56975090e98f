- id: kb
  name: kb
  description: Rejects wiki text that raw does not support, a changed source, and a write past the limit.
  entry: kb hook check
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes a source names no file
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
