- id: gatekeeper-validate
  name: gatekeeper validate
  description: Report problems in gatekeeper policies and their tests.
  entry: gatekeeper validate
  language: python
  files: '(^|/)\.gatekeeper/[^/]+\.ya?ml$|\.(policy|tests)\.ya?ml$'
  require_serial: true

# A change to any policy can break any test, so all of the repository's tests run.
- id: gatekeeper-test
  name: gatekeeper test
  description: Run gatekeeper policy tests and the examples in rules.
  entry: gatekeeper test
  args: [.]
  language: python
  files: '(^|/)\.gatekeeper/[^/]+\.ya?ml$|\.(policy|tests)\.ya?ml$'
  pass_filenames: false
