# builtin:notion covers the server that Notion ships as a package. Its hosted server has other
# tools, which the pack does not know. A deleted page or block goes to the trash.
# Checked by running @notionhq/notion-mcp-server 2.5.2 against a mock of its API. It sends errors as
# successes.
version: 1

define:
  - &reads
    target: notion
    effects: [read]
    failures:
      when: {object: error}
      permission: ['"(unauthorized|restricted_resource)"']
      unknown: ['"status": ?50[0234]\b']
  - &lists {<<: *reads, returns: {items: results}}
  - &writes {<<: *reads, effects: [write]}
  - &archives {args: {archived: [true, "true"]}, effects: [write, delete]}
  - &trashes {args: {in_trash: [true, "true"]}, effects: [write, delete]}

servers:
  notion:
    names: [notionApi, notion-mcp-server]
    known_by: [notion-mcp-server, mcp/notion]

targets:
  notion: {description: Pages and databases in Notion.}

tools:
  mcp__notion__API-get-self: *reads
  mcp__notion__API-get-user: {<<: *reads, not_for: Listing people.}
  mcp__notion__API-retrieve-a-block: *reads
  mcp__notion__API-retrieve-a-comment: *reads
  mcp__notion__API-retrieve-a-data-source: *reads
  mcp__notion__API-retrieve-a-database: *reads
  mcp__notion__API-retrieve-a-page: *reads
  mcp__notion__API-retrieve-a-page-property: *reads
  mcp__notion__API-retrieve-page-markdown: *reads
  mcp__notion__API-list-data-source-templates: *reads
  mcp__notion__API-get-users: *lists
  mcp__notion__API-get-block-children: *lists
  mcp__notion__API-post-search: {<<: *lists, description: Find pages by title.}
  mcp__notion__API-query-data-source: {<<: *lists, description: List a database's rows.}

  mcp__notion__API-post-page: {<<: *writes, description: Create a page., scope: [parent.page_id]}
  mcp__notion__API-create-a-comment: {<<: *writes, description: Comment on a page., scope: [parent.page_id]}
  mcp__notion__API-create-a-data-source: {<<: *writes, description: Create a database., scope: [parent.page_id]}
  mcp__notion__API-patch-block-children: {<<: *writes, description: Add content to a page., scope: [block_id]}
  mcp__notion__API-move-page: {<<: *writes, description: Move a page., idempotent: true}
  mcp__notion__API-patch-page: {<<: *writes, description: Set a page's properties., cases: [*archives, *trashes], idempotent: true}
  mcp__notion__API-update-a-block: {<<: *writes, description: Change one block., cases: [*archives], idempotent: true}
  mcp__notion__API-delete-a-block:
    <<: *writes
    description: Move a block or a page to the trash.
    effects: [delete]
    scope: [block_id]
    status:
      tool: mcp__notion__API-retrieve-a-block
      arguments: {block_id: $block_id}
      applied: {in_trash: true}
      not_applied: {in_trash: false}
      checks: 2
  mcp__notion__API-update-page-markdown:
    <<: *writes
    description: Edit a page's text, or replace all of it.
    effects: [write, delete, destroy]
    scope: [page_id]
    cases: [{args: {type: [update_content, insert_content, replace_content_range]}, effects: [write]}]
  mcp__notion__API-update-a-data-source:
    <<: *writes
    description: Change a database's columns. A column set to null goes, with its values.
    scope: [data_source_id]
    cases:
      - {args: {properties: {type: object, additionalProperties: {type: object}}}, effects: [write]}
      - {args: {properties: {type: [object, string]}}, effects: [write, delete, destroy]}
  mcp__notion__*:
    target: notion
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: notion-for-good
    when: {target: notion, effect: destroy}
    unless: {tag: unresolved}
    then: ask
    message: It replaces a whole page or removes a column, and the trash keeps no copy.
    examples:
      match: [{call: mcp__notion__API-update-a-data-source, args: {properties: {Owner: null}}}]
      no_match: [{call: mcp__notion__API-update-a-data-source, args: {properties: {Owner: {name: Lead}}}}]

  - id: notion-unreviewed
    when: {target: notion, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__notion__a_later_tool}]
      no_match: [{call: mcp__notion__API-get-self}]
