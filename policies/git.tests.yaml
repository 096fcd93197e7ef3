policy: builtin:git

define:
  - &commit {call: mcp__git__git_commit, args: {repo_path: ., message: Fix}, expect: pass}
  - &status {call: mcp__git__git_status, args: {repo_path: .}, expect: pass}

tests:
  - name: a commit that timed out is sent again only if its changes are still staged
    steps:
      - {prompt: Commit it}
      - {<<: *commit, outcome: timeout}
      - {<<: *commit, expect: deny, code: outcome_unknown}
      - {<<: *status, result: "Repository status:\nOn branch main\nChanges to be committed:\n\tnew file: a"}
      - {<<: *commit, outcome: timeout}
      - {<<: *status, result: "Repository status:\nOn branch main\nnothing to commit, working tree clean"}
      - {<<: *commit, expect: deny, code: already_applied}

  - name: staging a secrets file asks
    steps:
      - {call: mcp__git__git_add, args: {repo_path: ., files: [., src/a.py]}, expect: pass}
      - {call: mcp__git__git_add, args: {repo_path: ., files: [a.py, .env]}, expect: ask}

  - name: a log with no commit is an empty search
    steps:
      - {<<: *status, call: mcp__git__git_log, result: "Commit history:\n", shows: [no_results]}
