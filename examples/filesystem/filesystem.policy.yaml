# Stricter than the pack: secrets are refused without a question, and subagents only read.
version: 1
extends: [builtin:filesystem]

rules:
  - id: secrets-stay-unread
    when: {target: filesystem, effect: read, path: [.env, .env.*]}
    unless: [{path: .env.example}, {tag: names-only}]
    then: deny
    message: This file holds secrets. Ask the user for what you need.

  - id: git-internals
    when: {target: filesystem, effect: [write, delete], path: "**/.git/**"}
    then: deny
    message: Change a repository with git.

  - id: subagents-only-read
    when: {target: filesystem, effect: [write, delete]}
    unless: {agent: main}
    then: deny
    message: Describe the change to the main agent.
