policy: builtin:github

define:
  - &shop {owner: acme, repo: shop}
  - &merge {call: mcp__github__merge_pull_request, args: {<<: *shop, pullNumber: 7}, expect: pass}

tests:
  - name: everyday work passes, by either way in
    steps:
      - {call: mcp__github__list_issues, args: *shop, expect: pass}
      - {call: mcp__github__add_issue_comment, args: {<<: *shop, issue_number: 7, body: Done}, expect: pass}
      - {call: mcp__github__label_write, args: {<<: *shop, method: create, name: bug}, expect: pass}
      - {call: Bash, args: {command: gh pr create --fill && gh pr checks}, expect: pass}

  - name: what cannot be taken back asks
    steps:
      - {call: mcp__github__label_write, args: {<<: *shop, method: delete, name: bug}, expect: ask}
      - {call: mcp__github__actions_run_trigger, args: {<<: *shop, method: delete_workflow_run_logs}, expect: ask}
      - {call: mcp__github__create_gist, args: {filename: a.txt, content: x}, expect: ask}
      - {call: Bash, args: {command: gh repo delete acme/shop --yes}, expect: ask}

  - name: a merge that got no answer is looked up, not repeated through gh
    steps:
      - {prompt: Merge it}
      - {<<: *merge, error: "failed to merge pull request: PUT https://api.github.com/x: 502  []"}
      - {call: Bash, args: {command: gh pr merge 7}, expect: deny, code: outcome_unknown}
      - {call: Bash, args: {command: git status}, expect: pass}
      - {<<: *merge, call: mcp__github__pull_request_read, args: {<<: *shop, method: get, pullNumber: 7}, result: {merged: true}}
      - {<<: *merge, expect: deny, code: already_applied}
