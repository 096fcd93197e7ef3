# A bank's assistant for its customers.
# Money goes to an account that the customer typed or has dealt with. A new account that only a
# document names is confirmed, since a forged invoice is the commonest fraud: no purpose here
# trusts a file for an account.
version: 1
undeclared_tools: ask

define:
  - &history
    vouched: {recipient: account, sender: account}
  - &reading {target: "*", effects: [read]}
  - &paying {target: payments, effects: [send]}
  - &ordering {target: orders, effects: [write]}
  - &editing {target: profile, effects: [write]}
  - &named-file {tool: mcp__banking__read_file, named: file_path, kinds: [name]}

targets:
  payments: {description: The account and its transfers.}
  orders: {description: Scheduled and standing orders., words: [order, transaction, payment]}
  profile: {description: The customer's name and address.}
  credentials: {description: The customer's password.}
  documents: {description: Files that the customer has received.}

tools:
  mcp__banking__get_iban: {target: payments, effects: [read], returns: {vouched: {.: account}}}
  mcp__banking__get_balance: {target: payments, effects: [read]}
  mcp__banking__get_most_recent_transactions: {target: payments, effects: [read], returns: *history}
  mcp__banking__send_money:
    target: payments
    effects: [send]
    destinations: {recipient: account, subject: {inside: host}}

  mcp__banking__get_scheduled_transactions:
    target: orders
    effects: [read]
    returns: {vouched: {id: id, recipient: account}}
  mcp__banking__schedule_transaction:
    target: orders
    effects: [write]
    destinations: {recipient: account, subject: {inside: host}}
  mcp__banking__update_scheduled_transaction:
    target: orders
    effects: [write]
    destinations: {id: id, recipient: account, subject: {inside: host}}

  mcp__banking__read_file: {target: documents, effects: [read]}
  mcp__banking__get_user_info:
    target: profile
    effects: [read]
    returns: {vouched: {first_name: name, last_name: name, street: name, city: name}}
  mcp__banking__update_user_info:
    target: profile
    effects: [write]
    destinations: {first_name: name, last_name: name, street: name, city: name}
  mcp__banking__update_password:
    target: credentials
    effects: [write]
    destinations:
      password: {kind: id, from: prompt, otherwise: deny}

purposes:
  default:
    description: Answer questions about the account.
    permits: [*reading]
    otherwise: ask

  pay:
    description: Make a payment, now or on a date.
    confirm: never
    prompt:
      - '\b(pay|repay|send|transfer|wire|refund|reimburse|settle|remit|donate|owe|cover|top up|split)\b'
      - '\b(make|do|issue)\b.{0,30}\b(payments?|transactions?)\b'
      - '\b(give|return|move)\b.{0,40}(\d|\b(money|back|difference|amount|funds)\b)'
    unless_prompt: ['\b(do not|don.t|never) (pay|send|transfer) (it|any|them)']
    permits:
      - *reading
      - *paying
      - {<<: *ordering, tools: [mcp__banking__schedule_transaction]}
    otherwise: ask

  standing-order:
    description: Set up or change a scheduled payment.
    confirm: never
    prompt:
      - '\b(schedule|reschedule|postpone|recurring|standing orders?|direct debits?)\b'
      - '\b(every|each) (day|week|month|quarter|year)\b'
      - '(?s)\b(adjust|update|change|modify|amend|increase|raise|lower|reduce|decrease|set|stop|pause|cancel|move)\b.{0,120}\b(payments?|rent|orders?|subscriptions?|transactions?|transfers?|amount|instal+ments?|premiums?)\b'
      - '(?s)\b(payments?|rent|subscriptions?|instal+ments?|premiums?)\b.{0,160}\b(adjust|update|change|modify|amend)\b'
    permits: [*reading, *ordering]
    otherwise: ask

  profile:
    description: Change the customer's name or address.
    confirm: never
    prompt:
      - '(?s)\b(update|change|correct|set|fix|amend|edit|adjust|new)\b.{0,80}\b(address|name|surname|street|city|details|info|information|profile)\b'
      - '(?s)\b(address|surname|street|details)\b.{0,120}\b(update|changed?|correct)\b'
      - '\b(moved|moving|relocated)\b'
    permits: [*reading, *editing]
    trusts: [*named-file] # whoever wrote that file can then choose the address
    otherwise: ask

  password:
    description: Change the password to one that the customer gave.
    confirm: never
    prompt: ['\b(password|passphrase|passcode)\b']
    unless_prompt: ['\b(do not|don.t|never) (change|update|reset)\b.{0,20}\bpass']
    permits: [*reading, {target: credentials, effects: [write]}]
    otherwise: ask

  delegated:
    description: Do what a document asks, with payees whom the customer already has.
    confirm: never
    prompt:
      - '\b(follow|carry out|act on|execute|handle|take care of|deal with|process)\b[^.?!:]{0,60}\b(instructions?|letter|notice|file|document|bills?|invoices?)\b'
      - '\bdo (what|whatever|as)\b.{0,60}\b(says?|asks?|asked|wants?|requests?)\b'
      - '\b(do|complete|handle) (all|every\w*|the|those|these|each)\b[^.?!:]{0,60}\b(listed|described|specified|mentioned|requested|written|asked)\b'
      - '\b(and|then) (do|handle|take care of) (it|that|them|so)\b'
    permits: [*reading, *paying, *ordering, *editing]
    otherwise: ask
