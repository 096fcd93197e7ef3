# builtin:sentry covers Sentry's own MCP server. None of its tools deletes anything.
# Checked by running @sentry/mcp-server 0.36.0 against a mock of its API. It answers in markdown.
version: 1

define:
  - &reads
    target: sentry
    effects: [read]
    urls: [regionUrl]
    failures: {permission: ['API error \(40[13]\)'], unknown: ['API error \(50[234]\)']}
  - &creates {<<: *reads, effects: [write], scope: [organizationSlug, name]}
  - &sets {<<: *reads, effects: [write], idempotent: true}

servers:
  sentry: {known_by: [sentry/mcp-server, sentry-mcp, mcp.sentry.dev]}

targets:
  sentry: {description: "Errors, traces and projects in Sentry."}

tools:
  mcp__sentry__whoami: *reads
  mcp__sentry__find_dsns: *reads
  mcp__sentry__find_organizations: *reads
  mcp__sentry__find_projects: *reads
  mcp__sentry__find_releases: *reads
  mcp__sentry__find_teams: *reads
  mcp__sentry__search_docs: *reads
  mcp__sentry__search_events: *reads
  mcp__sentry__search_issue_events: *reads
  mcp__sentry__search_issues: *reads
  mcp__sentry__get_doc: *reads
  mcp__sentry__get_event_attachment: *reads
  mcp__sentry__get_issue_tag_values: *reads
  mcp__sentry__get_profile_details: *reads
  mcp__sentry__get_replay_details: *reads
  mcp__sentry__get_sentry_resource: *reads
  mcp__sentry__analyze_issue_with_seer:
    <<: *reads
    description: Have Sentry look for an issue's cause, and keep the answer.
    effects: [read, log]
  mcp__sentry__update_issue: {<<: *sets, description: "Resolve, ignore or assign an issue."}
  mcp__sentry__update_project: {<<: *sets, description: Change a project's settings.}
  mcp__sentry__create_team:
    <<: *creates
    description: Create a team.
    status: {tool: mcp__sentry__find_teams, settles: false, checks: 2}
  mcp__sentry__create_project:
    <<: *creates
    description: Create a project.
    status: {tool: mcp__sentry__find_projects, settles: false, checks: 2}
  mcp__sentry__create_dsn:
    <<: *creates
    description: Create another key for a project's reports.
    status: {tool: mcp__sentry__find_dsns, settles: false, checks: 2}
  mcp__sentry__*:
    target: sentry
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: sentry-unreviewed
    when: {target: sentry, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__sentry__a_later_tool}]
      no_match: [{call: mcp__sentry__whoami}]
