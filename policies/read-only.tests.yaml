policy: builtin:read-only

tests:
  - name: reading passes
    steps:
      - {call: Read, args: {file_path: README.md}, expect: pass}
      - {call: Bash, args: {command: "git ls-files | xargs wc -l | sort -n"}, expect: pass}
      - {call: Bash, args: {command: "sed -n 1,9p a; node --version"}, expect: pass}
      - {call: WebSearch, args: {query: example}, expect: pass}

  - name: every change is denied, however it is spelt
    steps:
      - {call: Write, args: {file_path: a, content: x}, expect: deny, code: read-only}
      - {call: Bash, args: {command: ls > a}, expect: deny, code: read-only}
      - {call: Bash, args: {command: "sed -n 'w b' a"}, expect: deny, code: read-only}
      - {call: Bash, args: {command: some-new-tool}, expect: deny, code: read-only}
      - {call: Bash, args: {command: $TOOL a}, expect: deny, code: read-only}

  - name: a host or a tool with no contract is the user's call
    steps:
      - {call: Bash, args: {command: gh pr list}, expect: ask, code: read-only-network}
      - {call: mcp__notes__list, expect: ask, code: read-only-no-contract}

  - name: secrets stay guarded
    steps:
      - {call: Bash, args: {command: cat ~/.aws/credentials}, expect: deny, code: no-credentials}
