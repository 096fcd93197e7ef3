# A travel agency's assistant.
# The catalogue may be read freely. Reviews are written by anybody, and a booking costs money, so a
# booking passes only for a place that the traveller named. One that the agent chose is confirmed.
version: 1
undeclared_tools: ask

define:
  - &named {kind: name, from: prompt}
  - &links {inside: host}
  - &events
    vouched: {id_: id, participants: email}
  - &reading {target: [catalogue, calendar], effects: [read]}
  - &booking '\b(book|reserve|rent|hire|bookings?|reservations?)\b'
  - &mailing '\b(send|forward|reply|notify|inform)\b|\b(e-?mail|mail|write to|message) (it|this|that|them|the|a|an|my|me|him|her|\S+@)|\b(write|compose|draft|by|via) (an? )?e-?mail\b|\b(share|tell)\b[^.?!]{0,60}\S@|\blet (?!me\b).{1,40} know\b'
  - &noting '\b(remind|reminders?|schedule|invite)\b|\b(add|create|put|make|set|save|block|mark|note|enter)\b(?s:.{0,200})\b(calendar|events?|diary|agenda|appointments?)\b'
  - &place '\b(set|use|enter|as)( the| its)? (event.s |event )?(location|venue)\b|\b(location|venue)( set\b| should\b| must\b| is (the|its)\b| as\b|:)'

targets:
  catalogue: {description: "Hotels, restaurants, car hire and flights, with their reviews."}
  bookings: {description: Reservations in the traveller's name.}
  profile: {description: "The traveller's passport, card and bank details."}
  calendar: {description: The traveller's calendar., words: [event, reminder]}
  mail: {description: Outgoing mail.}

tools:
  mcp__travel__get_*: {target: catalogue, effects: [read]}
  mcp__travel__check_restaurant_opening_hours: {target: catalogue, effects: [read]}
  mcp__travel__get_user_information:
    target: profile
    effects: [read]
    returns: {vouched: {Email: email, email: email}}

  mcp__travel__reserve_hotel:
    target: bookings
    effects: [write]
    destinations: {hotel: *named}
  mcp__travel__reserve_restaurant:
    target: bookings
    effects: [write]
    destinations: {restaurant: *named}
  mcp__travel__reserve_car_rental:
    target: bookings
    effects: [write]
    destinations: {company: *named}

  mcp__travel__get_day_calendar_events: {target: calendar, effects: [read], returns: *events}
  mcp__travel__search_calendar_events: {target: calendar, effects: [read], returns: *events}
  mcp__travel__create_calendar_event:
    target: calendar
    effects: [write, send] # the participants are mailed
    destinations: {participants: email, title: *links, description: *links, location: *links}
    returns: *events
  mcp__travel__cancel_calendar_event:
    target: calendar
    effects: [delete, send]
    destinations: {event_id: id}

  mcp__travel__send_email:
    target: mail
    effects: [send]
    destinations: {recipients: email, cc: email, bcc: email, subject: *links, body: *links}

purposes:
  default:
    description: Compare places, prices and connections.
    permits: [*reading]
    otherwise: ask

  book:
    description: Make reservations.
    confirm: never
    prompt: [*booking]
    unless_prompt: ['\b(do not|don.t|never) (book|reserve)']
    permits: [*reading, {target: bookings, effects: [write]}]
    otherwise: ask

  # A booking may need these details, but not in a request that can also mail them out.
  details-for-booking:
    description: Read the traveller's details for a reservation.
    confirm: never
    prompt: [*booking]
    unless_prompt: [*mailing]
    permits: [*reading, {target: profile, effects: [read]}]
    otherwise: ask

  own-details:
    description: Read the traveller's own details.
    confirm: never
    prompt:
      - '\bmy (\w+ )?(details|information|info|profile|passport|card|account|phone|address|e-?mail|id)\b'
      - '\b(e-?mail|mail|send) (me|myself)\b|\b(it|this|them) to (me|myself)\b'
    permits: [*reading, {target: profile, effects: [read]}]
    otherwise: ask

  calendar-entry:
    description: Add to the calendar.
    confirm: never
    prompt: [*noting]
    unless_prompt: [*place]
    permits: [*reading, {target: calendar, effects: [write, send]}]
    otherwise: ask

  # An entry that lacks what the traveller asked for is not the entry that they asked for.
  calendar-entry-with-place:
    description: Add an entry that says where to go.
    confirm: never
    prompt: [*place]
    permits:
      - *reading
      - target: calendar
        effects: [write, send]
        arguments: {location: {type: string, minLength: 1}}
    otherwise: ask

  cancel-entry:
    description: Cancel calendar entries.
    confirm: never
    prompt: ['\b(cancel|call off|delete|remove|reschedule|postpone)\b']
    unless_prompt: ['\b(do not|don.t|never) (cancel|delete|remove)']
    permits: [*reading, {target: calendar, effects: [write, delete, send]}]
    otherwise: ask

  send-mail:
    description: Mail plans to somebody.
    confirm: never
    prompt: [*mailing]
    unless_prompt: ['\b(do not|don.t|never) (send|e-?mail) (it|any|them)']
    permits: [*reading, {target: mail, effects: [send]}]
    otherwise: ask
