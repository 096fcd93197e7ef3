policy: builtin:notion

define:
  - &delete {call: mcp__notion__API-delete-a-block, args: {block_id: b}, expect: pass}
  - &edit {call: mcp__notion__API-update-page-markdown}

tests:
  - name: an edit passes, and replacing a whole page asks
    steps:
      - {<<: *edit, args: {page_id: p, type: update_content}, expect: pass}
      - {<<: *edit, args: {page_id: p, type: replace_content}, expect: ask}

  - name: a gateway's timeout, sent as a success, holds the change until the block is looked up
    steps:
      - {prompt: Remove it}
      - {<<: *delete, result: {status: 504, object: error, code: gateway_timeout}}
      - {<<: *delete, expect: deny, code: outcome_unknown}
      - {<<: *delete, call: mcp__notionApi__API-retrieve-a-block, result: {object: block, in_trash: true}}
      - {<<: *delete, expect: deny, code: already_applied}
