# builtin:git covers the reference git server. None of its tools loses work.
# Checked by running mcp-server-git 2026.10.19. It answers in plain text.
version: 1

define:
  - &reads {target: git, effects: [read], paths: [repo_path]}
  - &writes {<<: *reads, effects: [write], scope: [repo_path]}
  - &sets {<<: *writes, idempotent: true}

servers:
  git: {known_by: [mcp-server-git, mcp_server_git, mcp/git]}

targets:
  git: {description: "Local git repositories, through the git server."}

tools:
  mcp__git__git_status: {<<: *reads, description: Tell what is changed and what is staged.}
  mcp__git__git_diff_unstaged: {<<: *reads, description: Show the changes that are not staged.}
  mcp__git__git_diff_staged: {<<: *reads, description: Show what the next commit would hold.}
  mcp__git__git_diff: {<<: *reads, description: Compare the files with a branch or a commit.}
  mcp__git__git_show: {<<: *reads, description: Show one commit or one file of it.}
  mcp__git__git_branch: {<<: *reads, description: List the branches.}
  mcp__git__git_log:
    <<: *reads
    description: List commits.
    returns:
      pattern: '(?ms)^Commit: (?P<id>[0-9a-f]{40,64})\nAuthor: (?P<author>[^\n]*)\nDate: (?P<date>[^\n]*)\nMessage: (?P<message>.*?)(?=^Commit: [0-9a-f]{40,64}\nAuthor: |\Z)'
      empty: '^Commit history:\s*\Z'
  mcp__git__git_add:
    <<: *sets
    description: Stage files.
    effects: [read, write]
    paths: [repo_path, files]
    tags: [creates]  # it replaces none of them
  mcp__git__git_reset: {<<: *sets, description: Unstage everything and keep the files.}
  mcp__git__git_checkout: {<<: *sets, description: Switch to a branch.}
  mcp__git__git_create_branch: {<<: *sets, description: Create a branch.}
  mcp__git__git_commit:
    <<: *writes
    description: Commit what is staged.
    status:
      tool: mcp__git__git_status
      arguments: {repo_path: $repo_path}
      applied: {text: {pattern: '(?m)^(nothing (added )?to commit|no changes added to commit)'}}
      not_applied: {text: {pattern: '(?m)^Changes to be committed:'}}
      checks: 3
  mcp__git__*:
    target: git
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: git-unreviewed
    when: {target: git, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__git__a_later_tool}]
      no_match: [{call: mcp__git__git_status}]
