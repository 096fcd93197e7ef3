# Keys, keychains and secret stores.

openssl:
  style: long
  options: {read: -in, write: -out -keyout -writerand, run: -engine -provider -provider-path, text: -key -inkey -signkey -CAkey -subj -days -passin -pass}
  commands:
    version | list | ciphers | rand | verify | crl | asn1parse | passwd: read
    x509 | req | genrsa | genpkey | ecparam | dhparam:
      options: {list: -in}
      cases: [{flags: -CAcreateserial -new -newkey, does: write}]
    dgst | sha1 | sha256 | sha512 | md5: {operands: list...}
    enc | base64 | aes* | des* | rc* | bf* | camellia* | chacha* | zlib: {prints: decoded}
    rsa | ec | pkey | pkcs8 | pkcs12: {cases: [{flags: -pubout, ignores: read}]}
    s_client | s_server: {does: fetch, prints: download, stdin: data, options: {host: -connect}}
  example: openssl rsa -in a -out b => read a, write b
ssh-keygen:
  does: write
  options: {write: -f, text: -t -b -C -N -P -F -R -E}
  cases: [{flags: -l -y -F, without: -R -p -A -H -c -t, does: read, ignores: write}]
  example: [ssh-keygen -t ed25519 -f k => write k, ssh-keygen -lf k => read]
ssh-add:
  does: write
  cases: [{flags: -l -L, without: -D -d -x -X -e, does: read}]
  example: ssh-add -l => read
keytool: {does: execute, style: long, cases: [{line: '^-(list|printcert)\b(?!.* -(provider|J|sslserver))', does: read}], example: keytool -list => read}
ssh-agent | gpg-agent | gpgconf | mkcert | certutil: {does: execute, example: NAME => execute}
gpg | gpg2:
  does: write
  style: exact
  operands: read...
  closed: true
  options:
    flag: --with-colons --with-fingerprint --with-keygrip --batch -a|--armor
    write: -o|--output
    text: -r|--recipient -u --keyserver --keyid-format
  cases:
    - {flags: --export-secret-keys --export-secret-key --export-secret-subkeys -d --decrypt, does: read secret}
    - {flags: --delete-secret-keys --delete-secret-key --delete-secret-and-public-key --delete-secret-and-public-keys, does: destroy system}
    - {flags: -k --list-keys -K --list-secret-keys --fingerprint --verify --show-keys, does: read}
  example: NAME --export-secret-keys => read
age | sops | ansible-vault | git-crypt:
  does: write
  options: {write: -o|--output}
  commands: {exec-env | exec-file: {operands: text script, does: execute}}
  cases: [{flags: -d --decrypt, does: "read secret, write"}, {verb: decrypt view export-key, does: "read secret, write"}]
  example: NAME decrypt a => read, write
security:
  commands:
    find-generic-password | find-internet-password | dump-keychain | export: read secret
    find-identity | find-certificate | list-keychains: read
    delete-*: destroy system
  example: security dump-keychain => read
pass | gopass:
  does: read secret
  commands:
    ls | list | find: read
    insert | generate | edit | init | git | mv | cp: write
    rm | delete: destroy system
  cases: [{matching: '^$', does: read}]
  example: NAME show a => read
secret-tool | keyring | lpass | bw | rbw | keepassxc-cli | kwallet-query | docker-credential-*:
  does: execute
  cases:
    - {verb: lookup search get show export list, does: read secret}
    - {verb: delete del rm clear, does: destroy system}
  example: NAME get a => read
op:
  like: .service
  commands:
    read | inject: fetch, read secret
    run: {operands: command..., does: fetch}
  cases: [{matching: '^(item|document) get\b', does: "fetch, read secret"}]
  example: op read op://a/b/c => fetch, read
vault | bao:
  like: .service
  style: long
  cases:
    - {matching: '^(kv get|read|print token|token (create|lookup)|unwrap)\b', does: "fetch, read secret"}
    - {verb: disable revoke seal, does: destroy cloud}
  example: NAME kv get a => fetch, read
doppler | infisical | chamber | aws-vault:
  like: .service
  commands:
    run: {operands: command..., does: fetch}
    exec: {operands: text command..., does: fetch}
  cases:
    - {verb: delete, does: destroy cloud}
    - {verb: secrets export read env, without: --only-names, matching: '^(?!secrets set)', does: "fetch, read secret"}
  example: NAME run -- rm a => fetch, delete a
