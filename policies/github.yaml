# builtin:github covers GitHub's own MCP server, and the `gh` command.
# Checked against the source of github/github-mcp-server, not by running it: the tool lists at
# commits 001e0a1 and 0041770, and a copy of a later list that has the governance toolset.
version: 1

define:
  - &reads
    target: github
    effects: [read]
    failures: {permission: ['\b401 Bad credentials|\b403 Resource (not accessible|protected)']}
  - &writes
    <<: *reads
    effects: [write]
    scope: [owner, repo]
    audit: [args.owner, args.repo]
    failures:
      permission: ['\b401 Bad credentials|\b403 (Resource (not accessible|protected)|Must have)']
      unknown: [': 50[234]\b|context deadline exceeded|unexpected EOF|connection reset']
  - &sets {<<: *writes, idempotent: true}
  - &on-issue {<<: *writes, scope: [owner, repo, issue_number]}
  - &on-pull {<<: *writes, scope: [owner, repo, pullNumber]}
  - &commits {<<: *writes, scope: [owner, repo, branch]}
  - &runs {<<: *writes, effects: [write, execute]}

servers:
  github: {known_by: [github-mcp-server, api.githubcopilot.com]}

targets:
  github: {description: "Repositories, issues and pull requests on GitHub."}

programs:
  gh:
    target: github
    commands: {alias | completion | config | help | version: {target: local}}

tools:
  mcp__github__actions_get: *reads
  mcp__github__actions_list: *reads
  mcp__github__custom_properties_read: *reads
  mcp__github__download_workflow_run_artifact: *reads
  mcp__github__get_code_quality_finding: *reads
  mcp__github__get_code_scanning_alert: *reads
  mcp__github__get_commit: *reads
  mcp__github__get_dependabot_alert: *reads
  mcp__github__get_discussion: *reads
  mcp__github__get_discussion_comments: *reads
  mcp__github__get_file_contents: *reads
  mcp__github__get_gist: *reads
  mcp__github__get_global_security_advisory: *reads
  mcp__github__get_job_logs: *reads
  mcp__github__get_label: *reads
  mcp__github__get_latest_release: *reads
  mcp__github__get_me: *reads
  mcp__github__get_notification_details: *reads
  mcp__github__get_project: *reads
  mcp__github__get_project_field: *reads
  mcp__github__get_project_item: *reads
  mcp__github__get_release_by_tag: *reads
  mcp__github__get_repository_tree: *reads
  mcp__github__get_secret_scanning_alert: *reads
  mcp__github__get_tag: *reads
  mcp__github__get_team_members: *reads
  mcp__github__get_teams: *reads
  mcp__github__get_workflow_run: *reads
  mcp__github__get_workflow_run_logs: *reads
  mcp__github__get_workflow_run_usage: *reads
  mcp__github__issue_read: *reads
  mcp__github__list_branches: *reads
  mcp__github__list_code_scanning_alerts: *reads
  mcp__github__list_commits: *reads
  mcp__github__list_dependabot_alerts: *reads
  mcp__github__list_discussion_categories: *reads
  mcp__github__list_discussions: *reads
  mcp__github__list_gists: *reads
  mcp__github__list_global_security_advisories: *reads
  mcp__github__list_issue_fields: *reads
  mcp__github__list_issue_types: *reads
  mcp__github__list_issues: *reads
  mcp__github__list_label: *reads
  mcp__github__list_notifications: *reads
  mcp__github__list_org_repository_security_advisories: *reads
  mcp__github__list_project_fields: *reads
  mcp__github__list_project_items: *reads
  mcp__github__list_projects: *reads
  mcp__github__list_pull_requests: *reads
  mcp__github__list_releases: *reads
  mcp__github__list_repository_collaborators: *reads
  mcp__github__list_repository_security_advisories: *reads
  mcp__github__list_secret_scanning_alerts: *reads
  mcp__github__list_starred_repositories: *reads
  mcp__github__list_tags: *reads
  mcp__github__list_workflow_jobs: *reads
  mcp__github__list_workflow_run_artifacts: *reads
  mcp__github__list_workflow_runs: *reads
  mcp__github__list_workflows: *reads
  mcp__github__projects_get: *reads
  mcp__github__projects_list: *reads
  mcp__github__pull_request_read: *reads
  mcp__github__repository_ruleset_read: *reads
  mcp__github__search_code: *reads
  mcp__github__search_commits: *reads
  mcp__github__search_issues: *reads
  mcp__github__search_orgs: *reads
  mcp__github__search_pull_requests: *reads
  mcp__github__search_repositories: *reads
  mcp__github__search_users: *reads
  mcp__github__ui_get: *reads

  mcp__github__issue_write: {<<: *on-issue, description: Open or change an issue.}
  mcp__github__add_issue_comment: {<<: *on-issue, description: Comment on an issue or a pull request.}
  mcp__github__sub_issue_write: {<<: *on-issue, description: Put one issue under another or take it out.}
  mcp__github__assign_copilot_to_issue: {<<: *on-issue, description: Hand an issue to Copilot.}
  mcp__github__assign_copilot_to_issue_with_intent: {<<: *on-issue, description: Hand it over with a reason.}
  mcp__github__update_pull_request: {<<: *on-pull, description: Change a pull request's text or state.}
  mcp__github__update_pull_request_branch: {<<: *on-pull, description: Merge the base into a pull request.}
  mcp__github__pull_request_review_write: {<<: *on-pull, description: Write or submit a review.}
  mcp__github__add_comment_to_pending_review: {<<: *on-pull, description: Add a remark to an unsent review.}
  mcp__github__add_reply_to_pull_request_comment: {<<: *on-pull, description: Answer a reviewer.}
  mcp__github__request_copilot_review: {<<: *on-pull, description: Ask Copilot for a review.}
  mcp__github__merge_pull_request:
    <<: *on-pull
    description: Merge a pull request.
    status:
      tool: mcp__github__pull_request_read
      arguments: {method: get, owner: $owner, repo: $repo, pullNumber: $pullNumber}
      applied: {merged: true}
      not_applied: {merged: false}
      checks: 3
  mcp__github__create_branch: {<<: *commits, description: Create a branch.}
  mcp__github__create_or_update_file: {<<: *commits, description: Commit one file.}
  mcp__github__push_files: {<<: *commits, description: Commit several files.}
  mcp__github__delete_file: {<<: *commits, description: Commit a file's removal., effects: [write, delete]}
  mcp__github__create_pull_request: {<<: *writes, description: Open a pull request.}
  mcp__github__fork_repository: {<<: *writes, description: Fork a repository.}
  mcp__github__create_repository_ruleset: {<<: *writes, description: Add rules that guard branches or tags.}
  mcp__github__add_project_item: {<<: *writes, description: Put an item on a project board.}
  mcp__github__update_issue_comment: {<<: *sets, description: Reword a comment.}
  mcp__github__update_project_item: {<<: *sets, description: Set a field of a board's item.}
  mcp__github__custom_properties_write: {<<: *sets, description: Set custom properties.}
  mcp__github__cancel_workflow_run: {<<: *sets, description: Stop a workflow's run.}
  mcp__github__dismiss_notification: *sets
  mcp__github__manage_notification_subscription: *sets
  mcp__github__manage_repository_notification_subscription: *sets
  mcp__github__mark_all_notifications_read: *sets
  mcp__github__star_repository: *sets
  mcp__github__unstar_repository: *sets
  mcp__github__run_workflow: *runs
  mcp__github__rerun_workflow_run: *runs
  mcp__github__rerun_failed_jobs: *runs
  mcp__github__actions_run_trigger:
    <<: *runs
    description: Start, repeat or stop a workflow's run, or erase its logs.
    effects: [write, delete, destroy, execute]
    cases:
      - {args: {method: [run_workflow, rerun_workflow_run, rerun_failed_jobs]}, effects: [write, execute]}
      - {args: {method: cancel_workflow_run}, effects: [write]}
  mcp__github__label_write:
    <<: *writes
    description: Create, change or delete a label. Deleting takes it off every issue.
    effects: [write, delete, destroy]
    cases: [{args: {method: [create, update]}, effects: [write]}]
  mcp__github__discussion_comment_write:
    <<: *writes
    description: Add, change or delete a comment in a discussion.
    effects: [write, delete, destroy]
    cases: [{args: {method: [add, reply, update, mark_answer, unmark_answer]}, effects: [write]}]
  mcp__github__projects_write:
    <<: *writes
    description: Change a project board.
    effects: [write, delete, destroy]
    scope: [owner, project_number]
    cases: [{args: {method: {type: string, pattern: '^(add|create|update)_'}}, effects: [write]}]
  mcp__github__create_repository:
    <<: *writes
    description: Create a repository.
    scope: [organization, name]
    audit: [args.organization, args.name]
  mcp__github__create_gist: &gist
    <<: *reads
    description: Publish text that anyone with the link can read.
    effects: [write, send]
    scope: [filename]
  mcp__github__update_gist: {<<: *gist, description: Change a published text., scope: [gist_id]}
  mcp__github__delete_project_item: &destroys {<<: *writes, effects: [write, delete, destroy]}
  mcp__github__delete_repository: *destroys
  mcp__github__delete_workflow_run_logs: *destroys

  mcp__github__*:
    target: github
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: github-for-good
    when: {target: github, effect: [destroy, send], declared: true}
    unless: {tag: unresolved}
    then: ask
    message: It deletes or publishes something on GitHub, and cannot be taken back.
    examples:
      match: [{call: mcp__github__delete_repository, args: {owner: acme, repo: shop}}]
      no_match: [{call: mcp__github__delete_file, args: {owner: acme, repo: shop, path: a.md}}]

  - id: github-admin-merge
    when: {command: gh pr merge, flags: --admin}
    then: ask
    message: It merges past the repository's required reviews and checks.
    advice: Leave out --admin.
    examples:
      match: [{call: Bash, args: {command: gh pr merge 7 --admin}}]
      no_match: [{call: Bash, args: {command: gh pr merge 7 --squash}}]

  - id: github-unreviewed
    when: {target: github, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__github__a_later_tool}]
      no_match: [{call: mcp__github__get_me}]
