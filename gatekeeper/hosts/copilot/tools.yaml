# Copilot's own tools. hosts/translated.py explains the sections. It sends its hooks Claude Code's
# name for most tools, with its own arguments. An `Edit` that is a patch is in hosts/patches.py.
same:
  Read: {arguments: {path: file_path}}
  Write: {arguments: {path: file_path, file_text: content}}
  Edit: {arguments: {path: file_path, old_str: old_string, new_str: new_string}}
  Grep: &search {arguments: {paths: path}}
  Glob: *search
  Agent: {arguments: {agent_type: subagent_type}}
  web_search: {as: WebSearch}
  ask_user: {as: AskUserQuestion}
  update_todo: {as: TodoWrite}
  exit_plan_mode: {as: ExitPlanMode}

differs:
  Edit: {needs: []}  # a patch may name several files
  Write: {needs: [], rewinds: null}
  WebFetch: {reason: null}

own:
  read_bash: &bookkeeping {declarable: true}
  stop_bash: *bookkeeping
  list_bash: *bookkeeping
  read_agent: *bookkeeping
  write_agent: *bookkeeping
  list_agents: *bookkeeping
  skill: *bookkeeping
  report_intent: *bookkeeping
  task_complete: *bookkeeping
  fetch_copilot_cli_documentation: *bookkeeping
  sql: *bookkeeping  # on the conversation's own scratch database
  session_store_sql: *bookkeeping
