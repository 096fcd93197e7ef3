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
      - {call: mcp__postgres__explain_query, args: {sql: SELECT * FROM orders, analyze: true}, expect: pass}
      - {call: Bash, args: {command: psql -c 'SELECT count(*) FROM orders'}, expect: pass}

  - name: a change that the user did not ask for asks, however it is sent
    steps:
      - {prompt: "How many orders are there?"}
      - {<<: *update, expect: ask, code: confirm_purpose, outcome: refused}
      - {prompt: "And how many customers?"}
      - {call: Bash, args: {command: psql -c 'DELETE FROM orders WHERE id = 7'}, expect: ask, code: confirm_purpose}

  - name: a change that was asked for passes, unless it takes a whole table
    steps:
      - *fix
      - *update
      - {<<: *update, args: {sql: "UPDATE customers SET country = 'JP'"}, expect: deny, code: no-dropping}
      - {<<: *update, args: {sql: SELECT 1; drop table customers}, expect: deny, code: no-dropping}
