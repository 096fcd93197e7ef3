policy: builtin:postgres

define:
  - &run {call: mcp__postgres__execute_sql, expect: pass}
  - &update {<<: *run, args: {sql: UPDATE orders SET paid = true WHERE id = 7}}

tests:
  - name: the statement decides, in every tool that runs one
    steps:
      - {<<: *run, args: {sql: "SELECT 'DROP TABLE orders'"}}
      - *update
      - {<<: *run, args: {sql: TRUNCATE orders}, expect: ask}
      - {call: mcp__postgres__explain_query, args: {sql: SELECT 1; DELETE FROM orders}, expect: ask}
      - {call: mcp__postgres__query, args: {sql: COMMIT; DROP TABLE orders}, expect: ask}

  - name: a refusal that comes as a success closes psql too
    steps:
      - {prompt: Mark it paid}
      - {<<: *update, result: {result: [{type: text, text: "Error: permission denied for table orders"}]}}
      - {call: Bash, args: {command: psql -c 'SELECT 1'}, expect: deny, code: no_permission}

  - name: a change that lost its connection is not sent again
    steps:
      - {prompt: Mark it paid}
      - {<<: *update, result: "Error: server closed the connection unexpectedly"}
      - {<<: *update, expect: deny, code: outcome_unknown}
