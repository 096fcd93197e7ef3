# builtin:slack covers the reference Slack server. A message cannot be unsent, so it may go unasked
# only to a channel or a person that the user named or that the workspace listed.
# Checked against @modelcontextprotocol/server-slack 2025.4.25: run for its tools and its own errors,
# and read for the rest, which is Slack's answer as it came. It sends errors as successes.
version: 1

define:
  - &reads
    target: slack
    effects: [read]
    failures:
      when: {error: {type: string}}
      permission: ['\b(invalid_auth|not_authed|token_revoked|account_inactive|missing_scope)\b']
      unknown: ['fetch failed|\b(fatal_error|internal_error|request_timeout)\b']
  - &posts
    <<: *reads
    effects: [write, send]
    scope: [channel_id]
    audit: [args.channel_id]
    destinations: {channel_id: name}

servers:
  slack: {known_by: [server-slack, mcp/slack]}

targets:
  slack: {description: The Slack workspace.}

tools:
  mcp__slack__slack_list_channels:
    <<: *reads
    description: List the channels.
    returns: {items: channels, vouched: {id: name}}
  mcp__slack__slack_get_users:
    <<: *reads
    description: List the workspace's people.
    returns: {items: members, vouched: {id: name}}
  mcp__slack__slack_get_user_profile: {<<: *reads, description: Describe one person.}
  mcp__slack__slack_get_channel_history: {<<: *reads, description: Read a channel., returns: {items: messages}}
  mcp__slack__slack_get_thread_replies: {<<: *reads, description: Read a thread., returns: {items: messages}}
  mcp__slack__slack_add_reaction: {<<: *reads, description: React to a message., effects: [write], idempotent: true}
  mcp__slack__slack_post_message:
    <<: *posts
    description: Post a message.
    not_for: Answering in a thread.
    status: {tool: mcp__slack__slack_get_channel_history, arguments: {channel_id: $channel_id}, settles: false, checks: 2}
  mcp__slack__slack_reply_to_thread:
    <<: *posts
    description: Answer in a thread.
    status: {tool: mcp__slack__slack_get_thread_replies, arguments: {thread_ts: $thread_ts}, settles: false, checks: 2}
  mcp__slack__*:
    target: slack
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: slack-unreviewed
    when: {target: slack, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__slack__a_later_tool}]
      no_match: [{call: mcp__slack__slack_list_channels}]
