# builtin:filesystem covers the reference filesystem server. Through `paths`, the rules of
# builtin:coding judge it as they do Read and Write.
# Checked by running @modelcontextprotocol/server-filesystem 2026.8.31.
version: 1

define:
  - &reads {target: filesystem, effects: [read], paths: [path]}
  - &lists {<<: *reads, tags: [names-only]}
  - &writes {<<: *reads, effects: [write], scope: [path]}

servers:
  filesystem: {known_by: [server-filesystem, mcp/filesystem]}

targets:
  filesystem: {description: The folders that the filesystem server was given.}

tools:
  mcp__filesystem__read_text_file: {<<: *reads, description: Read one file as text.}
  mcp__filesystem__read_file: {<<: *reads, description: The older name of read_text_file.}
  mcp__filesystem__read_media_file: {<<: *reads, description: Read an image or a sound.}
  mcp__filesystem__read_multiple_files: {<<: *reads, description: Read several files., paths: [paths]}
  mcp__filesystem__list_directory: {<<: *lists, description: List one folder.}
  mcp__filesystem__list_directory_with_sizes: {<<: *lists, description: List one folder with sizes.}
  mcp__filesystem__directory_tree: {<<: *lists, description: List a folder and all below it.}
  mcp__filesystem__search_files: {<<: *lists, description: Find files by name.}
  mcp__filesystem__get_file_info: {<<: *lists, description: Tell a file's size and times.}
  mcp__filesystem__list_allowed_directories: {<<: *reads, description: Tell where the server may work., paths: []}
  mcp__filesystem__create_directory: {<<: *writes, description: Create a folder., idempotent: true}
  mcp__filesystem__write_file:
    <<: *writes
    description: Create a file, or replace all of it.
    not_for: Changing part of a file.
    idempotent: true
  mcp__filesystem__edit_file:
    <<: *writes
    description: Replace some text in a file, and show the lines around it.
    effects: [read, write]
    cases: [{args: {dryRun: true}, effects: [read]}]
    status: {tool: mcp__filesystem__read_text_file, arguments: {path: $path}, settles: false, checks: 2}
  mcp__filesystem__move_file:
    <<: *writes
    description: Move or rename a file or folder.
    effects: [read, write, delete]  # `read`, or a secret could be renamed and then read
    paths: [source, destination]
    scope: [source]
  mcp__filesystem__*:
    target: filesystem
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: filesystem-unreviewed
    when: {target: filesystem, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__filesystem__a_later_tool}]
      no_match: [{call: mcp__filesystem__list_allowed_directories}]
