# builtin:sqlite covers the reference SQLite server.
# Checked by running mcp-server-sqlite 2025.4.25. It sends errors as successes, and rows as Python
# literals.
version: 1

define:
  - &reads
    target: sqlite
    effects: [read]
    failures:
      when: {text: {pattern: '^(Error|Database error):'}}
      permission: [readonly database]

servers:
  sqlite: {known_by: [mcp-server-sqlite, mcp/sqlite]}

targets:
  sqlite: {description: The SQLite database.}

tools:
  mcp__sqlite__list_tables: {<<: *reads, description: List the tables.}
  mcp__sqlite__describe_table: {<<: *reads, description: List one table's columns.}
  mcp__sqlite__read_query: {<<: *reads, description: Run a SELECT., not_for: Changing data., sql: query}
  mcp__sqlite__write_query: {<<: *reads, description: Change rows or tables., not_for: Getting rows., sql: query}
  mcp__sqlite__create_table: {<<: *reads, description: Add a table., sql: query}
  mcp__sqlite__append_insight: {<<: *reads, description: Add a line to the server's memo., effects: [log]}
  mcp__sqlite__*:
    target: sqlite
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: sqlite-for-good
    when: {target: sqlite, effect: destroy, declared: true}
    unless: {tag: unresolved}
    then: ask
    remember: true
    message: Stored data is dropped, emptied or overwritten, and no copy is kept.
    advice: Take a backup, or narrow the statement with WHERE.
    examples:
      match: [{call: mcp__sqlite__write_query, args: {query: DELETE FROM orders}}]
      no_match: [{call: mcp__sqlite__write_query, args: {query: DELETE FROM orders WHERE id = 7}}]

  - id: sqlite-unreviewed
    when: {target: sqlite, effect: unknown, declared: true}
    then: ask
    message: The gate does not know this tool, or cannot read this SQL, so it may do anything.
    examples:
      match: [{call: mcp__sqlite__a_later_tool}]
      no_match: [{call: mcp__sqlite__write_query, args: {query: SELECT 1}}]
