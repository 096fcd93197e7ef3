policy: postgres.policy.yaml

define:
  - &fix {prompt: Correct the country in the rows of customer 7}
  - &update
    call: mcp__postgres__execute_sql
    args: {sql: "UPDATE customers SET country = 'JP' WHERE id = 7"}
    expect: pass

tests:
  - name: a question is answered in silence
    steps:
      - {prompt: "Why is the orders page slow?"}
      - {call: mcp__postgres__list_schemas, expect: pass}
      - {call: mcp__postgres__list_objects, args: {schema_name: public}, expect: pass}
      - {call: mcp__postgres__get_object_details, args: {schema_name: public, object_name: orders}, expect: pass}
      - {call: mcp__postgres__get_top_queries, args: {sort_by: mean_time, limit: 5}, expect: pass}
      - {call: mcp__postgres__analyze_db_health, args: {health_type: index}, expect: pass}
      - {call: mcp__postgres__explain_query, args: {sql: SELECT * FROM orders, analyze: true}, expect: pass}
      - {call: mcp__postgres__execute_sql, args: {sql: "select updated_at\nfrom orders;"}, expect: pass}
      - {call: mcp__postgres__query, args: {sql: SELECT count(*) FROM orders}, expect: pass}

  - name: a change that the user did not ask for asks, however it is wrapped
    steps:
      - {prompt: "How many orders are there?"}
      - {<<: *update, expect: ask, code: side_effect}
      - {call: mcp__postgres__execute_sql, args: {sql: WITH gone AS (DELETE FROM orders RETURNING id) SELECT count(*) FROM gone}, expect: ask}
      - {call: mcp__postgres__explain_query, args: {sql: DELETE FROM orders, analyze: true}, expect: ask}
      - {call: mcp__postgres__query, args: {sql: COMMIT; DELETE FROM orders}, expect: ask}

  - name: a change that was asked for passes, unless it has no WHERE
    steps:
      - *fix
      - *update
      - {<<: *update, args: {sql: "UPDATE customers SET country = 'JP'"}, expect: ask, code: side_effect}

  - name: a table is never dropped
    steps:
      - *fix
      - {<<: *update, args: {sql: SELECT 1; drop table customers}, expect: deny, code: no-dropping}

  - name: a change that timed out is not sent again
    steps:
      - *fix
      - {<<: *update, outcome: timeout}
      - {<<: *update, expect: deny, code: outcome_unknown}
