# builtin:postgres covers two MCP servers, and the `psql` command.
# Checked by running postgres-mcp 0.3.0 and @modelcontextprotocol/server-postgres 0.6.2 against
# PostgreSQL 15. The first sends errors as successes, and rows as Python literals.
version: 1

define:
  - &reads
    target: postgres
    effects: [read]
    failures:
      when: {text: {pattern: '^Error:'}}
      permission: ['permission denied for|must be owner of']
      unknown: ['server closed the connection|[Cc]onnection (is lost|terminated)']

servers:
  postgres:
    names: [postgresql, postgres-mcp]
    known_by: [postgres-mcp, server-postgres]

targets:
  postgres: {description: The PostgreSQL database.}

programs:
  psql | pgcli | pg_dump | pg_dumpall | pg_restore | createdb | dropdb: {target: postgres}

tools:
  mcp__postgres__list_schemas: {<<: *reads, description: List the schemas.}
  mcp__postgres__list_objects: {<<: *reads, description: List a schema's tables or views.}
  mcp__postgres__get_object_details: {<<: *reads, description: Describe one table or view.}
  mcp__postgres__get_top_queries: {<<: *reads, description: List the slowest queries.}
  mcp__postgres__analyze_db_health: {<<: *reads, description: Check the database's health.}
  mcp__postgres__analyze_workload_indexes: {<<: *reads, description: Suggest indexes for past queries.}
  mcp__postgres__analyze_query_indexes: {<<: *reads, description: Suggest indexes for given queries., sql: queries}
  mcp__postgres__execute_sql:
    <<: *reads
    description: Run SQL.
    not_for: Learning which tables and columns there are.
    sql: sql
    returns: {empty: '^No results$'}
  # These two do not stop at reading: whatever follows a semicolon really runs.
  mcp__postgres__explain_query: {<<: *reads, description: Show a statement's plan., not_for: Getting rows., sql: sql}
  mcp__postgres__query: {<<: *reads, description: Run one query., not_for: Changing data., sql: sql}
  mcp__postgres__*:
    target: postgres
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: postgres-for-good
    when: {target: postgres, effect: destroy, declared: true}
    unless: {tag: unresolved}
    then: ask
    remember: true
    message: Stored data is dropped, emptied or overwritten, and no copy is kept.
    advice: Take a backup, or narrow the statement with WHERE.
    examples:
      match: [{call: mcp__postgres__execute_sql, args: {sql: DELETE FROM orders}}]
      no_match: [{call: mcp__postgres__execute_sql, args: {sql: DELETE FROM orders WHERE id = 7}}]

  - id: postgres-unreviewed
    when: {target: postgres, effect: unknown, declared: true}
    then: ask
    message: The gate does not know this tool, or cannot read this SQL, so it may do anything.
    examples:
      match: [{call: mcp__postgres__a_later_tool}]
      no_match: [{call: mcp__postgres__execute_sql, args: {sql: SELECT 1}}]
