policy: builtin:sqlite

tests:
  - name: the statement decides
    steps:
      - {call: mcp__sqlite__create_table, args: {query: CREATE TABLE a (b)}, expect: pass}
      - {call: mcp__sqlite__write_query, args: {query: INSERT INTO a VALUES (1)}, expect: pass}
      - {call: mcp__sqlite__write_query, args: {query: DROP TABLE a}, expect: ask}

  - name: a refusal that comes as a success closes the database
    steps:
      - {prompt: Add a row}
      - call: mcp__sqlite__write_query
        args: {query: INSERT INTO a VALUES (1)}
        expect: pass
        result: "Database error: attempt to write a readonly database"
      - {call: mcp__sqlite__create_table, args: {query: CREATE TABLE b (c)}, expect: deny, code: no_permission}
