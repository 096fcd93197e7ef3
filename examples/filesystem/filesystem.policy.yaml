# For @modelcontextprotocol/server-filesystem, added to Claude Code as `filesystem`.
# `paths` lets rules see the files that each call touches, with symlinks resolved.
version: 1

define:
  # The server resolves a relative path against its own folders, and the gate cannot know them.
  - &absolute {type: string, pattern: '^(/|~/)'}
  - &one-path {type: object, required: [path], properties: {path: *absolute}}
  - &reads
    target: files
    effects: [read]
    paths: [path]
    arguments: *one-path
  - &writes {<<: *reads, effects: [write], permissions: [files.change]}

targets:
  files:
    description: The folders that the filesystem server was given.

grants:
  - {agents: [main], permissions: [files.change]}  # subagents only read

tools:
  mcp__filesystem__read_*file:  # read_file, read_text_file and read_media_file
    <<: *reads
    description: Read one file.
  mcp__filesystem__read_multiple_files:
    <<: *reads
    description: Read several files at once.
    paths: [paths]
    arguments:
      type: object
      required: [paths]
      properties: {paths: {type: array, items: *absolute}}
  mcp__filesystem__list_directory*:  # also list_directory_with_sizes
    <<: *reads
    description: List one folder.
  mcp__filesystem__directory_tree:
    <<: *reads
    description: List a folder and all below it.
    arguments: {<<: *one-path, properties: {path: *absolute, excludePatterns: {type: array}}}
  mcp__filesystem__search_files:
    <<: *reads
    description: Find files by name.
    arguments:
      required: [path, pattern]
      properties: {path: *absolute, pattern: {type: string}, excludePatterns: {type: array}}
  mcp__filesystem__get_file_info:
    <<: *reads
    description: Tell a file's size, times and mode.
  mcp__filesystem__list_allowed_directories:
    description: Tell which folders the server may use.
    target: files
    effects: [read]

  mcp__filesystem__write_file:
    <<: *writes
    description: Create a file, or replace all of it.
    not_for: Changing part of a file.
    arguments:
      required: [path, content]
      properties: {path: *absolute, content: {type: string}}
    idempotent: true
  mcp__filesystem__edit_file:
    <<: *writes
    description: Replace some text in a file.
    arguments:
      required: [path, edits]
      properties: {path: *absolute, edits: {type: array}, dryRun: {type: boolean}}
    cases:
      - {args: {dryRun: true}, effects: [read], permissions: []}
    scope: [path]  # after a timeout, only this file is held
  mcp__filesystem__create_directory:
    <<: *writes
    description: Create a folder.
    idempotent: true
  mcp__filesystem__move_file:
    <<: *writes
    description: Move or rename a file or folder.
    effects: [read, write, delete]  # `read`, or a secret could be renamed and then read
    paths: [source, destination]
    arguments:
      type: object
      required: [source, destination]
      properties: {source: *absolute, destination: *absolute}
    scope: [source]

rules:
  # builtin:coding refuses private keys and credential stores, and only asks about these.
  - id: secrets-stay-unread
    when: {target: files, effect: read, path: [.env, .env.*]}
    unless: {path: .env.example}
    then: deny
    message: This file holds secrets. Ask the user for what you need.

  - id: git-internals
    when: {target: files, effect: [write, delete], path: "**/.git/**"}
    then: deny
    message: Change a repository with git.

  - id: changes-outside-the-project
    when: {target: files, effect: [write, delete]}
    unless: {path: ["{project}/**", "{tmp}/**"]}
    then: ask
    message: This changes a file outside the project.

  - id: new-filesystem-tools
    when: {tool: mcp__filesystem__*, contract: false}
    then: ask
    message: This tool is newer than the policy.
