policy: builtin:supabase

define:
  - &migrate
    call: mcp__supabase__apply_migration
    args: {project_id: p, name: notes, query: CREATE TABLE notes (id int)}
    expect: pass

tests:
  - name: queries pass, and losses and releases ask
    steps:
      - {call: mcp__supabase__execute_sql, args: {project_id: p, query: SELECT 1}, expect: pass}
      - {<<: *migrate, args: {project_id: p, name: x, query: DROP TABLE notes}, expect: ask}
      - {call: mcp__supabase__reset_branch, args: {branch_id: b}, expect: ask}
      - {call: mcp__supabase__deploy_edge_function, args: {project_id: p, name: f}, expect: ask}

  - name: after a migration that timed out, the agent may look and not resend
    steps:
      - {prompt: Add the table}
      - {<<: *migrate, outcome: timeout}
      - {<<: *migrate, expect: deny, code: outcome_unknown}
      - {call: mcp__supabase__list_migrations, args: {project_id: p}, expect: pass}
