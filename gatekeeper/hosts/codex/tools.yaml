# Codex's own tools. hosts/translated.py explains the sections. `apply_patch` is in hosts/patches.py.
same:
  Bash: {}
  view_image: {as: Read, arguments: {path: file_path}}
  list_mcp_resources: {as: ListMcpResourcesTool}
  list_mcp_resource_templates: {as: ListMcpResourcesTool}
  read_mcp_resource: {as: ReadMcpResourceTool}
  spawn_agent: &agent {as: Agent, arguments: {message: prompt, agent_type: subagent_type}}
  collaborationspawn_agent: *agent
  request_user_input: {as: AskUserQuestion}
  update_plan: {as: TodoWrite}
  tool_search: {as: ToolSearch}

differs:
  # The model's last words are its reason. The model can type into it, with no event.
  Bash: {reason: null, language: terminal}
  Agent: {reason: null}
  Edit: {needs: []}  # a patch may name several files
  Write: {needs: [], rewinds: null}

own:
  list_agent_models: &bookkeeping {declarable: true}
  wait: *bookkeeping
  wait_agent: *bookkeeping
  send_input: *bookkeeping
  resume_agent: *bookkeeping
  close_agent: *bookkeeping
  collaborationwait_agent: *bookkeeping
  collaborationsend_message: *bookkeeping
  collaborationfollowup_task: *bookkeeping
  collaborationinterrupt_agent: *bookkeeping
  collaborationlist_agents: *bookkeeping
  get_goal: *bookkeeping
  create_goal: *bookkeeping
  update_goal: *bookkeeping
