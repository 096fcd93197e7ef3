# builtin:supabase covers Supabase's own MCP server.
# Checked by running @supabase/mcp-server-supabase 0.13.0 against a mock of its API; `search_docs`
# and `get_logs`, against its source.
version: 1

define:
  - &reads
    target: supabase
    effects: [read]
    failures:
      permission: ['Unauthorized\. |Access to \w+ .{1,80} was denied|permission denied for']
      unknown: [fetch failed]
  - &writes {<<: *reads, effects: [write], scope: [project_id]}
  - &on-branch {<<: *writes, scope: [branch_id]}

servers:
  supabase: {known_by: [mcp-server-supabase, mcp.supabase.com]}

targets:
  supabase: {description: "Supabase projects, with their databases and functions."}

tools:
  mcp__supabase__confirm_cost: *reads
  mcp__supabase__generate_typescript_types: *reads
  mcp__supabase__get_advisors: *reads
  mcp__supabase__get_cost: *reads
  mcp__supabase__get_edge_function: *reads
  mcp__supabase__get_logs: *reads
  mcp__supabase__get_organization: *reads
  mcp__supabase__get_project: *reads
  mcp__supabase__get_project_url: *reads
  mcp__supabase__get_publishable_keys: *reads
  mcp__supabase__get_storage_config: *reads
  mcp__supabase__list_branches: *reads
  mcp__supabase__list_edge_functions: *reads
  mcp__supabase__list_extensions: *reads
  mcp__supabase__list_migrations: *reads
  mcp__supabase__list_organizations: *reads
  mcp__supabase__list_projects: *reads
  mcp__supabase__list_storage_buckets: *reads
  mcp__supabase__list_tables: *reads
  mcp__supabase__query_logs: *reads
  mcp__supabase__search_docs: *reads

  mcp__supabase__execute_sql: {<<: *writes, description: Run SQL., not_for: Changing the schema., sql: query}
  mcp__supabase__apply_migration:
    <<: *writes
    description: Change the schema, and record it as a migration.
    sql: query
    status: {tool: mcp__supabase__list_migrations, settles: false, checks: 2}
  mcp__supabase__create_project: {<<: *writes, description: Start a paid project., scope: [name]}
  mcp__supabase__create_branch: {<<: *writes, description: Start a paid copy of the schema.}
  mcp__supabase__pause_project: {<<: *writes, description: Take a project offline., idempotent: true}
  mcp__supabase__restore_project: {<<: *writes, description: Bring a paused project back., idempotent: true}
  mcp__supabase__update_storage_config: {<<: *writes, description: Set the limits of file storage., idempotent: true}
  mcp__supabase__deploy_edge_function:
    <<: *writes
    description: Put a function's code live.
    effects: [write, send, execute]
    scope: [project_id, name]
  mcp__supabase__rebase_branch: {<<: *on-branch, description: Run production's newer migrations on a branch.}
  mcp__supabase__merge_branch: {<<: *on-branch, description: Run a branch's migrations on production., effects: [write, execute]}
  mcp__supabase__reset_branch: {<<: *on-branch, description: Throw away a branch's data., effects: [write, delete, destroy]}
  mcp__supabase__delete_branch: {<<: *on-branch, description: Remove a branch and its data., effects: [write, delete, destroy]}
  mcp__supabase__*:
    target: supabase
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: supabase-goes-live
    when:
      tool:
        - mcp__supabase__create_project
        - mcp__supabase__create_branch
        - mcp__supabase__pause_project
        - mcp__supabase__deploy_edge_function
        - mcp__supabase__merge_branch
    then: ask
    message: It costs money, or changes what a project's users are served.
    examples:
      match: [{call: mcp__supabase__merge_branch, args: {branch_id: b}}]
      no_match: [{call: mcp__supabase__rebase_branch, args: {branch_id: b}}]

  - id: supabase-for-good
    when: {target: supabase, effect: destroy, declared: true}
    unless: {tag: unresolved}
    then: ask
    remember: true
    message: Stored data is dropped, emptied or overwritten, and no copy is kept.
    advice: Take a backup, or narrow the statement with WHERE.
    examples:
      match: [{call: mcp__supabase__execute_sql, args: {query: DELETE FROM orders}}]
      no_match: [{call: mcp__supabase__execute_sql, args: {query: DELETE FROM orders WHERE id = 7}}]

  - id: supabase-unreviewed
    when: {target: supabase, effect: unknown, declared: true}
    then: ask
    message: The gate does not know this tool, or cannot read this SQL, so it may do anything.
    examples:
      match: [{call: mcp__supabase__a_later_tool}]
      no_match: [{call: mcp__supabase__execute_sql, args: {query: SELECT 1}}]
