# builtin:playwright covers Playwright's own MCP server, with all its optional capabilities.
# Checked by running @playwright/mcp 0.0.86 with Chromium.
# The gate sees the address that is opened, and not where a click or a redirect then leads.
version: 1

define:
  - &reads {target: playwright, effects: [read]}
  - &saves  # its answer, if it is given a file name
    <<: *reads
    paths: [filename]
    cases: [{args: {filename: {type: string}}, effects: [read, write]}]
    idempotent: true
  - &sets {<<: *reads, effects: [write], idempotent: true}  # the browser's own state
  - &acts  # on the page, which may pass it on to its site
    <<: *reads
    effects: [write]
    failures: {certain: ['(?s)TimeoutError(?!.*action done)']}  # it waited in vain for the element
    status: {tool: mcp__playwright__browser_snapshot, settles: false}
  - &enters {<<: *acts, effects: [write, send]}
  - &uploads {<<: *acts, effects: [read, send], paths: [paths]}

servers:
  playwright: {known_by: [playwright/mcp, playwright-mcp]}

targets:
  playwright: {description: A browser and the pages that it has open.}

tools:
  mcp__playwright__browser_navigate: {<<: *reads, description: Open an address., effects: [read, fetch], urls: [url]}
  mcp__playwright__browser_navigate_back: {<<: *reads, description: Go back one page., effects: [read, fetch]}
  mcp__playwright__browser_tabs:
    <<: *reads
    description: List, open, choose or close tabs.
    effects: [read, fetch]
    urls: [url]
    cases: [{args: {action: [list, select, close]}, effects: [read]}]
  mcp__playwright__browser_snapshot: *saves
  mcp__playwright__browser_take_screenshot: *saves
  mcp__playwright__browser_find: *saves
  mcp__playwright__browser_console_messages: *saves
  mcp__playwright__browser_network_request: {<<: *saves, not_for: Listing requests.}
  mcp__playwright__browser_network_requests: *saves
  mcp__playwright__browser_pdf_save: *saves
  mcp__playwright__browser_storage_state: *saves
  mcp__playwright__browser_start_video: *saves
  mcp__playwright__browser_annotate: *reads
  mcp__playwright__browser_close: *reads
  mcp__playwright__browser_resize: *reads
  mcp__playwright__browser_emulate_media: *reads
  mcp__playwright__browser_hover: *reads
  mcp__playwright__browser_mouse_move_xy: *reads
  mcp__playwright__browser_mouse_wheel: *reads
  mcp__playwright__browser_wait_for: *reads
  mcp__playwright__browser_generate_locator: *reads
  mcp__playwright__browser_get_config: *reads
  mcp__playwright__browser_highlight: *reads
  mcp__playwright__browser_hide_highlight: *reads
  mcp__playwright__browser_route_list: *reads
  mcp__playwright__browser_verify_element_visible: *reads
  mcp__playwright__browser_verify_list_visible: *reads
  mcp__playwright__browser_verify_text_visible: *reads
  mcp__playwright__browser_verify_value: *reads
  mcp__playwright__browser_video_chapter: *reads
  mcp__playwright__browser_video_hide_actions: *reads
  mcp__playwright__browser_video_show_actions: *reads
  mcp__playwright__browser_start_recording: *reads
  mcp__playwright__browser_stop_recording: *reads
  mcp__playwright__browser_start_tracing: *reads
  mcp__playwright__browser_stop_tracing: *reads
  mcp__playwright__browser_stop_video: *reads
  mcp__playwright__browser_cookie_get: *reads
  mcp__playwright__browser_cookie_list: *reads
  mcp__playwright__browser_localstorage_get: *reads
  mcp__playwright__browser_sessionstorage_get: *reads
  mcp__playwright__browser_localstorage_list: *reads
  mcp__playwright__browser_sessionstorage_list: *reads
  mcp__playwright__browser_cookie_set: *sets
  mcp__playwright__browser_cookie_delete: *sets
  mcp__playwright__browser_cookie_clear: *sets
  mcp__playwright__browser_localstorage_set: *sets
  mcp__playwright__browser_sessionstorage_set: *sets
  mcp__playwright__browser_localstorage_delete: *sets
  mcp__playwright__browser_sessionstorage_delete: *sets
  mcp__playwright__browser_localstorage_clear: *sets
  mcp__playwright__browser_sessionstorage_clear: *sets
  mcp__playwright__browser_network_state_set: *sets
  mcp__playwright__browser_route: {<<: *sets, not_for: Listing routes.}
  mcp__playwright__browser_unroute: *sets
  mcp__playwright__browser_set_storage_state: {<<: *sets, paths: [filename], effects: [read, write]}
  mcp__playwright__browser_click: *acts
  mcp__playwright__browser_drag: *acts
  mcp__playwright__browser_select_option: *acts
  mcp__playwright__browser_press_key: *acts
  mcp__playwright__browser_handle_dialog: *acts
  mcp__playwright__browser_mouse_click_xy: *acts
  mcp__playwright__browser_mouse_drag_xy: *acts
  mcp__playwright__browser_mouse_down: *acts
  mcp__playwright__browser_mouse_up: *acts
  mcp__playwright__browser_resume: *acts
  mcp__playwright__browser_type: {<<: *enters, description: Type into one field.}
  mcp__playwright__browser_fill_form: {<<: *enters, description: Fill in several fields.}
  mcp__playwright__browser_file_upload: {<<: *uploads, description: Give local files to the page.}
  mcp__playwright__browser_drop: {<<: *uploads, description: Drop local files or text on the page.}
  mcp__playwright__browser_evaluate:
    <<: *acts
    description: Run JavaScript in the page.
    effects: [read, write, execute]
    paths: [filename]
  mcp__playwright__browser_run_code_unsafe:
    <<: *acts
    description: Run JavaScript in the server, which can reach this machine's files.
    effects: [read, write, execute]
    paths: [filename]
  mcp__playwright__*:
    target: playwright
    effects: [read, log, write, delete, destroy, fetch, send, execute, unknown]
    tags: [unresolved]

rules:
  - id: playwright-upload
    when: {target: playwright, effect: send, args: {paths: {type: string}}}
    then: ask
    message: It gives local files to a web page, from where they cannot be called back.
    examples:
      match: [{call: mcp__playwright__browser_file_upload, args: {paths: [/tmp/report.pdf]}}]
      no_match: [{call: mcp__playwright__browser_file_upload, args: {}}]

  - id: playwright-server-code
    when: {tool: mcp__playwright__browser_run_code_unsafe}
    then: ask
    message: The code runs on this machine, where the gate cannot see what it touches.
    advice: Use the other browser tools, or browser_evaluate, which stays in the page.
    examples:
      match: [{call: mcp__playwright__browser_run_code_unsafe, args: {code: x}}]
      no_match: [{call: mcp__playwright__browser_evaluate, args: {function: x}}]

  - id: playwright-unreviewed
    when: {target: playwright, effect: unknown, declared: true}
    then: ask
    message: The pack does not know this tool, so it may do anything.
    examples:
      match: [{call: mcp__playwright__a_later_tool}]
      no_match: [{call: mcp__playwright__browser_snapshot}]
