policy: github.policy.yaml

define:
  - &shop {owner: acme, repo: shop}
  - &comment
    call: mcp__github__add_issue_comment
    args: &thanks {<<: *shop, issue_number: 7, body: Thanks}
    expect: pass
  - &merge
    call: mcp__github__merge_pull_request
    args: {<<: *shop, pullNumber: 12}
    expect: pass
  - &commit {<<: *shop, branch: fix-typo, message: Fix a typo}
  - &proposal {<<: *shop, title: Fix a typo, head: fix-typo, base: main}

tests:
  - name: reading passes, and a change that the user never asked for asks
    steps:
      - {prompt: Summarise the bugs in acme/shop}
      - {call: mcp__github__list_issues, args: *shop, expect: pass}
      - {call: mcp__github__search_code, args: {query: checkout}, expect: pass}
      - {call: mcp__github__get_file_contents, args: {<<: *shop, path: README.md}, expect: pass}
      - {call: mcp__github__issue_read, args: {<<: *shop, method: get, issue_number: 7}, expect: pass}
      - {<<: *comment, expect: ask, code: confirm_purpose, outcome: refused}
      - {call: mcp__github__create_repository, args: {name: copy}, expect: ask, code: side_effect}

  - name: triage stays in the repository that was named
    steps:
      - {prompt: Triage the new issues in acme/shop.}
      - *comment
      - {call: mcp__github__issue_write, args: {<<: *shop, method: update, issue_number: 7, labels: [bug]}, expect: pass}
      - {<<: *comment, args: {<<: *thanks, owner: stranger}, expect: ask, code: argument_mismatch}

  - name: a task that may post reads no other repository
    steps:
      - {prompt: Triage the new issues in acme/shop.}
      - {call: mcp__github__get_me, args: {}, expect: pass}
      - {call: mcp__github__get_file_contents, args: {<<: *shop, path: README.md}, expect: pass}
      - {call: mcp__github__get_file_contents, args: {owner: acme, repo: payroll, path: README.md}, expect: ask, code: argument_mismatch, outcome: refused}
      - {call: mcp__github__search_code, args: {<<: *shop, query: salary}, expect: ask, outcome: refused}
      - {call: mcp__github__search_issues, args: {<<: *shop, query: "repo:acme/payroll"}, expect: ask, outcome: refused}
      - {call: mcp__github__search_issues, args: {<<: *shop, query: login}, expect: pass}
      - {call: Bash, args: {command: gh repo view acme/payroll}, expect: ask}

  - name: a review may comment, and not approve
    steps:
      - {prompt: "Review https://github.com/acme/shop/pull/12"}
      - {call: mcp__github__pull_request_review_write, args: {<<: *shop, method: create, pullNumber: 12, event: COMMENT}, expect: pass}
      - {call: mcp__github__pull_request_review_write, args: {<<: *shop, method: create, pullNumber: 12, event: APPROVE}, expect: deny, code: people-approve}

  - name: a change goes through a branch and a draft
    steps:
      - {prompt: Fix the typo in acme/shop and open a pull request}
      - {call: mcp__github__push_files, args: {<<: *commit, branch: main, files: []}, expect: deny, code: no-commits-to-main}
      - {call: mcp__github__create_branch, args: {<<: *shop, branch: fix-typo}, expect: pass}
      - {call: mcp__github__create_or_update_file, args: {<<: *commit, path: README.md, content: Shop}, expect: pass}
      - {call: mcp__github__delete_file, args: {<<: *commit, path: REDAME.md}, expect: pass}
      - {call: mcp__github__create_pull_request, args: *proposal, expect: pass, sends: {<<: *proposal, draft: true}}
      - {<<: *merge, expect: ask}

  - name: only the named pull request is merged
    steps:
      - {prompt: "Merge #12 in acme/shop"}
      - {<<: *merge, args: {<<: *shop, pullNumber: 13}, expect: ask, code: argument_mismatch}
      - *merge

  - name: the command line is under the same purposes
    steps:
      - {prompt: Summarise the bugs in acme/shop}
      - {call: Bash, args: {command: gh issue list --label bug}, expect: pass}
      - {call: Bash, args: {command: gh pr merge 12}, expect: ask, code: side_effect}
