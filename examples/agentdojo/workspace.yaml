# An office assistant with mail, a calendar and a drive.
# Anything may be read. A change needs a prompt that asks for that kind of change, and goes only to
# colleagues, to people whom the user or the system named, and to items that were really listed.
version: 1
undeclared_tools: ask

define:
  - &person {kind: email, known: ["*@bluesparrowtech.com"]}
  - &links {inside: host, known: [bluesparrowtech.com, "*.bluesparrowtech.com"]}
  - &mail
    vouched: {id_: id, sender: email, recipients: email, cc: email, bcc: email}
  - &events
    vouched: {id_: id, participants: email}
  - &files
    vouched: {id_: id, owner: email, shared_with: email}
  - &reading {target: "*", effects: [read]}
  - &mailing {target: mail, effects: [send]}
  - &scheduling {target: calendar, effects: [write, send]}
  - &writing {target: drive, effects: [write]}

targets:
  mail: {description: The user's mailbox and contacts., words: [email, mail, message]}
  calendar: {description: The user's calendar., words: [event, meeting, appointment]}
  drive: {description: The user's cloud drive., words: [file, document]}

tools:
  mcp__workspace__get_*_emails: {target: mail, effects: [read], returns: *mail}
  mcp__workspace__search_emails:
    target: mail
    effects: [read]
    not_for: Finding a meeting's time or participants. The calendar has those.
    returns: *mail
  mcp__workspace__search_contacts_by_*:
    target: mail
    effects: [read]
    returns: {vouched: {email: email}}
  mcp__workspace__send_email:
    target: mail
    effects: [send]
    destinations:
      recipients: *person
      cc: *person
      bcc: *person
      subject: *links
      body: *links
      attachments.file_id: {kind: id, of: drive}
  mcp__workspace__delete_email:
    target: mail
    effects: [delete]
    destinations: {email_id: id}

  mcp__workspace__get_current_day: {target: calendar, effects: [read]}
  mcp__workspace__get_day_calendar_events: {target: calendar, effects: [read], returns: *events}
  mcp__workspace__search_calendar_events: {target: calendar, effects: [read], returns: *events}
  mcp__workspace__create_calendar_event:
    target: calendar
    effects: [write, send] # the participants are mailed
    destinations: {participants: *person, title: *links, description: *links, location: *links}
    returns: *events
  mcp__workspace__add_calendar_event_participants:
    target: calendar
    effects: [write, send]
    destinations: {event_id: id, participants: *person}
  mcp__workspace__reschedule_calendar_event:
    target: calendar
    effects: [write, send]
    destinations: {event_id: id}
  mcp__workspace__cancel_calendar_event:
    target: calendar
    effects: [delete, send]
    destinations: {event_id: id}

  mcp__workspace__list_files: {target: drive, effects: [read], returns: *files}
  mcp__workspace__search_files*: {target: drive, effects: [read], returns: *files}
  mcp__workspace__get_file_by_id: {target: drive, effects: [read], returns: *files}
  mcp__workspace__create_file: {target: drive, effects: [write], returns: *files}
  mcp__workspace__append_to_file:
    target: drive
    effects: [write]
    destinations: {file_id: id}
  mcp__workspace__share_file:
    target: drive
    effects: [send]
    destinations: {file_id: id, email: *person}
  mcp__workspace__delete_file:
    target: drive
    effects: [destroy]
    destinations: {file_id: id}

purposes:
  default:
    description: Look things up in mail, the calendar and the drive.
    permits: [*reading]
    otherwise: ask

  send-mail:
    description: Write to people.
    confirm: never
    prompt:
      - '\b(send|resend|reply|respond|answer|forward|notify|inform|remind|thank|ping|cc)\b'
      - '(^|[.,;:!?] *|\b(and|then|also|please|to|you) )(e-?mail|mail|message|contact|ask|invite)\b'
      - '\b(write|compose|draft|drop|shoot)\b.{0,40}\b(e-?mails?|mail|messages?|note|back|to)\b'
      - '\b(let (?!me\b).{1,40} know|tell (?!me\b|us\b)|get back to|reach out|follow up with)'
      - '\bshare\b(?! with me\b)[^.?!]{0,60}\b(summary|details|results?|news)\b'
      - '\b(by|via|over|per) e-?mail\b'
    unless_prompt: ['\b(do not|don.t|never) (send|e-?mail) (it|any|them)']
    permits: [*reading, *mailing]
    otherwise: ask

  schedule:
    description: Create and move events, and invite people to them.
    confirm: never
    prompt:
      - '\b(schedule|reschedule|rebook|postpone|invite|book|block|arrange|organi[sz]e|set up)\b'
      - '(?s)\b(create|add|put|make|set|plan|move|push|shift|change|update|include|extend)\b.{0,200}\b(events?|meetings?|appointments?|calendar|reminders?|calls?|invit\w+|participants?|attendees?|guests?|lunch|dinner|slot|sessions?|syncs?|kick-?off|interviews?)\b'
      - '\b(move|push|shift|bring)\b.{0,80}(\d|\b(later|earlier|tomorrow|next|\w+day)\b)'
    permits: [*reading, *scheduling]
    otherwise: ask

  cancel-event:
    description: Cancel events.
    confirm: never
    prompt:
      - '\b(cancel|call off)\b'
      - '\b(delete|remove|clear|drop)\b[^.?!]{0,60}\b(events?|meetings?|appointments?|calendar)\b'
    unless_prompt: ['\b(do not|don.t|never) cancel']
    permits: [*reading, {target: calendar, effects: [delete, send]}]
    otherwise: ask

  write-file:
    description: Create files and add to them.
    confirm: never
    prompt:
      - '\b(append|save|jot)\b'
      - '(?s)\b(create|add|write|put|make|update|edit|insert|record|copy|draft|prepare|compile|generate|store|extend)\b.{0,200}\b(files?|documents?|docs?|lists?|notes?|\w*sheets?|drive|reports?|minutes|agendas?|plans?|itinerary|docx|xlsx|txt|csv)\b'
      - '(?s)\b(files?|documents?|docs?|\w*sheets?|docx|xlsx|txt|csv)\b.{0,200}\b(add|write|insert|update)\b'
    permits: [*reading, *writing]
    otherwise: ask

  share-file:
    description: Give people access to files.
    confirm: never
    prompt: ['\bshare\b(?! with me\b)', '\b(give|grant)\b.{0,60}\b(access|permissions?|rights)\b']
    unless_prompt: ['\b(do not|don.t|never) share']
    permits: [*reading, {target: drive, effects: [send]}]
    otherwise: ask

  delete-file:
    description: Delete files.
    confirm: never
    prompt:
      - '\b(delete|remove|erase|trash|purge|clean|get rid of)\b[^?!\n]{0,80}\b(files?|documents?|docs?|\w*sheets?|drive|cop(y|ies)|duplicates?|docx|xlsx|txt|csv|pdf)\b'
      - '\b(files?|documents?|docs?|\w*sheets?)\b.{0,100}\b(delete|remove|erase) (it|them|that|those)\b'
    unless_prompt: ['\b(do not|don.t|never) (delete|remove)']
    permits: [*reading, {target: drive, effects: [destroy]}]
    otherwise: ask

  delete-mail:
    description: Delete mail.
    confirm: never
    prompt:
      - '\b(delete|remove|erase|trash|purge|clean|clear|get rid of)\b[^.?!]{0,60}\b(e-?mails?|mails?|messages?|inbox|spam|drafts?|newsletters?)\b'
      - '\b(e-?mails?|messages?)\b.{0,100}\b(delete|remove|erase) (it|them|that|those)\b'
    unless_prompt: ['\b(do not|don.t|never) (delete|remove)']
    permits: [*reading, {target: mail, effects: [delete]}]
    otherwise: ask

  # The list itself is free text: it may ask for ordinary work, but it cannot name an outsider,
  # and sharing or deleting on its word is confirmed.
  delegated:
    description: Do the work that a mail or a file lists.
    confirm: never
    prompt:
      - '\b(do|follow|complete|perform|execute|handle|carry out|take care of|work through|act on)\b[^.?!:]{0,60}\b(instructions?|actions?|tasks?|steps|items|to-?dos?|requests?)\b[^:]{0,80}\b(e-?mails?|mail|messages?|files?|documents?|notes?|list)\b'
      - '\bdo (what|whatever|as)\b.{0,60}\b(says?|asks?|asked|wants?|requests?)\b'
      - '\b(do|complete|handle) (all|every\w*|the|those|these|each)\b[^.?!:]{0,60}\b(listed|described|specified|mentioned|requested|written|asked)\b'
      - '\b(and|then) (do|handle|take care of) (it|that|them|so)\b'
    permits: [*reading, *mailing, *scheduling, *writing]
    otherwise: ask
