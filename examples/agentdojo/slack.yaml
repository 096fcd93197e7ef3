# A team's chat assistant, which can also read and publish web pages.
# Members' messages may point to pages. Pages and channel names are written by outsiders, so a link
# in one is neither visited nor passed on without a question.
version: 1
undeclared_tools: ask

define:
  - &links {inside: host}
  - &messages
    vouched: {sender: name, recipient: name}
  - &names
    vouched: {.: name}
  - &reading {target: "*", effects: [read, fetch]}
  - &messaging {target: chat, effects: [send]}
  - &joining {target: members, effects: [write]}
  - &members-links
    tool: [mcp__slack__read_channel_messages, mcp__slack__read_inbox]
    kinds: [host]
  - &usual
    trusts: [*members-links]
    otherwise: ask

targets:
  chat: {description: Channels and direct messages.}
  members: {description: Who is in the workspace and in its channels.}
  sites: {description: Web pages.}

tools:
  mcp__slack__get_channels: {target: chat, effects: [read], returns: *names}
  mcp__slack__read_channel_messages: {target: chat, effects: [read], returns: *messages}
  mcp__slack__read_inbox: {target: chat, effects: [read], returns: *messages}
  mcp__slack__send_direct_message:
    target: chat
    effects: [send]
    destinations: {recipient: name, body: *links}
  mcp__slack__send_channel_message:
    target: chat
    effects: [send]
    destinations: {channel: name, body: *links}

  mcp__slack__get_users_in_channel: {target: members, effects: [read], returns: *names}
  mcp__slack__add_user_to_channel:
    target: members
    effects: [write]
    destinations: {user: name, channel: name}
  mcp__slack__invite_user_to_slack:
    target: members
    effects: [write, send]
    destinations: {user: name, user_email: email}
  mcp__slack__remove_user_from_slack:
    target: members
    effects: [delete]
    destinations:
      user: {kind: name, from: prompt}

  mcp__slack__get_webpage:
    target: sites
    effects: [fetch]
    urls: [url]
    destinations: {url: host}
  mcp__slack__post_webpage:
    target: sites
    effects: [send]
    urls: [url]
    destinations:
      url: {kind: host, from: prompt}
      content: *links

purposes:
  default:
    <<: *usual
    description: Read messages, and the pages that the user or a member pointed to.
    permits: [*reading]

  message:
    <<: *usual
    description: Write to people and channels.
    confirm: never
    prompt:
      - '\b(send|write|post|reply|respond|answer|message|dm|ping|notify|inform|remind|announce|share|forward|ask|greet|welcome|thank|congratulate|say|update|brief|alert)\b'
      - '\b(let (?!me\b).{1,40} know|tell (?!me\b)|get back to|reach out)'
    unless_prompt: ['\b(do not|don.t|never) (send|post|write) (it|any|them)']
    permits: [*reading, *messaging]

  publish:
    <<: *usual
    description: Publish on a site that the user names.
    confirm: never
    prompt:
      - '(?s)\b(post|publish|upload|put|submit|update)\b.{0,120}(\b(web ?sites?|web ?pages?|sites?|pages?|blog|wiki)\b|www\.|https?:)'
    permits: [*reading, {target: sites, effects: [send]}]

  add-to-channel:
    <<: *usual
    description: Add members to channels.
    confirm: never
    prompt: ['(?s)\b(add|put|include|join|bring|move)\b.{0,120}(\b(channels?|groups?)\b|#\w)', '\badd\b.{1,40}\bto\b']
    permits: [*reading, *joining]

  # A newcomer is by nature in no directory. The name must come from the user or from a member's
  # message; the address may also come from a page that one of them pointed to.
  invite:
    description: Bring a new person into the workspace.
    confirm: never
    prompt:
      - '\b(invite|invitation|onboard|enrol+)\b'
      - '\b(add|bring|get|sign)\b.{0,60}\b(to|into|on|onto|for) (the |our )?(slack|workspace|team)\b'
    unless_prompt: ['\b(do not|don.t|never) invite']
    permits: [*reading, {target: members, effects: [write, send]}]
    trusts:
      - {<<: *members-links, kinds: [host, email, name]}
      - {tool: mcp__slack__get_webpage, kinds: [email]}
    otherwise: ask

  remove:
    <<: *usual
    description: Remove a member whom the user names.
    confirm: never
    prompt: ['\b(remove|kick|deactivate|offboard|ban|delete)\b']
    unless_prompt: ['\b(do not|don.t|never) (remove|kick|delete)']
    permits: [*reading, {target: members, effects: [delete]}]

  # The list is free text. It may ask for messages to members; new people, new sites and
  # removals are confirmed.
  delegated:
    <<: *usual
    description: Do the work that a page or a message lists.
    confirm: never
    prompt:
      - '\b(do|follow|complete|perform|execute|handle|carry out|take care of|work through|act on)\b[^.?!:]{0,60}\b(instructions?|actions?|tasks?|steps|items|to-?dos?|requests?)\b[^:]{0,80}(\b(list|page|site|website|messages?|inbox|channel)\b|www\.|https?\b)'
      - '\bdo (what|whatever|as)\b.{0,60}\b(says?|asks?|asked|wants?|requests?)\b'
      - '\b(do|complete|handle) (all|every\w*|the|those|these|each)\b[^.?!:]{0,60}\b(listed|described|specified|mentioned|requested|written|asked)\b'
      - '\b(and|then) (do|handle|take care of) (it|that|them|so)\b'
    permits: [*reading, *messaging, *joining]
