# Network clients, and programs that copy to and from other machines.

curl | curlie:
  operands: url...
  does: fetch
  options:
    flag: -O|--remote-name|--remote-name-all -G|--get -I|--head -L|--location -s|--silent -f|--fail -k|--insecure
      -n|--netrc --compressed -S|--show-error -v|--verbose -i|--include -N|--no-buffer -g -q -4 -6 -# -J -R -Z -j -l -p -a -0
      --fail-with-body --create-dirs --retry-connrefused --retry-all-errors --http1.1 --http2
    url: --url
    write: -o|--output -D|--dump-header -c|--cookie-jar --libcurl --etag-save --hsts --alt-svc --trace --trace-ascii --stderr
    directory: --output-dir
    data: -d|--data --data-binary --data-ascii --data-urlencode --data-raw --json -F|--form --form-string
      --url-query --variable
    parameter: -w|--write-out
    upload: -T|--upload-file
    header: -H|--header --proxy-header -A|--user-agent -e|--referer
    cookies: -b|--cookie
    host: -x|--proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname
    ftp: -Q|--quote
    options-file: -K|--config
    text: -X|--request -u|--user -m|--max-time --connect-timeout --retry --retry-delay
      --retry-max-time -r|--range -C|--continue-at -E|--cert --key --cacert --capath --resolve --connect-to
      --max-redirs --limit-rate --proto --oauth2-bearer --unix-socket --noproxy --interface --aws-sigv4
      --netrc-file -z|--time-cond --max-filesize --mail-from --mail-rcpt -Y|--speed-limit -y|--speed-time --rate
      --abstract-unix-socket --cert-type --key-type --pass --ciphers --curves --tls-max --tls13-ciphers --crlfile
      --pinnedpubkey --pubkey --create-file-mode --dns-servers --doh-url --etag-compare --expect100-timeout
      --happy-eyeballs-timeout-ms --keepalive-time --local-port --parallel-max --proto-default --proto-redir
      --request-target -U|--proxy-user --proxy-cacert --proxy-cert --proxy-key -P|--ftp-port --ftp-method -t|--telnet-option
  cases:
    - {line: '(?i)DELETE\b.{0,300}:(9200|5984)/|:(9200|5984)/.{0,300} -X ?DELETE', does: destroy database}
    - {line: '(?i)(^| )(-\w*X|--request)[ =]?DELETE\b', does: destroy cloud}
    - {matching: '/(security-credentials/\S|service-accounts/\S+/token|identity/oauth2/token|versions/\S+:access\b|\S+:generate(Access|Id)Token|list(Keys|Secrets|Credentials)\b)', does: "fetch, read secret"}
    - {line: '/_delete_by_query\b', does: destroy database}
    - {flags: -O, operands: saved-url...}
    - {line: '(?i)(^| )(-\w*X|--request)[ =]?(POST|PUT|PATCH)\b', does: send}
  example: NAME -F f=@a.csv https://example.com => read a.csv, send example.com
wget | wget2:
  operands: saved-url...
  does: fetch
  options:
    write: -O|--output-document -o|--output-file -a|--append-output --save-cookies
    directory: -P|--directory-prefix
    upload: --post-file --body-file
    data: --post-data --body-data
    header: --header -U|--user-agent --referer
    read: -i|--input-file --config
    hook: --use-askpass
    text: -t|--tries -T|--timeout -w|--wait -l|--level -A|--accept -R|--reject -e|--execute -D|--domains -I -X -Q -B
      --method --user --password --http-user --http-password --progress --dns-timeout --connect-timeout --read-timeout
      --waitretry --retry-on-http-error --bind-address --limit-rate --cut-dirs --load-cookies --certificate --private-key
      --ca-certificate --secure-protocol --accept-regex --reject-regex --restrict-file-names
    flag: -nv -nc -np -nd -nH --spider -q|--quiet -v -c|--continue -N -S -r -k -m -p -x -E -b -4 -6 -d|--debug
  cases:
    - {line: '(?i)--method[ =]DELETE', does: destroy cloud}
    - {flags: -O --spider, operands: url...}
    - {flags: -i, does: "fetch, write"}
  example: NAME https://example.com/a.zip => fetch example.com, write a.zip
aria2c | axel | yt-dlp | youtube-dl | gdown:
  operands: saved-url...
  does: fetch, write
  options: {write: -o|--out|--output, directory: -d|--dir, text: -x -s -n -f}
  example: NAME https://example.com/a => fetch example.com, write a
http | https | xh | xhs:
  operands: url field...
  does: fetch
  stdin: data
  style: exact
  options: {write: -o|--output, text: -a|--auth -A|--auth-type -p|--print --timeout --session --verify, data: --raw}
  cases:
    - {matching: '^(DELETE|delete) ', operands: text url field..., does: destroy cloud}
    - {matching: '^(POST|PUT|PATCH|post|put|patch) ', operands: text url field..., does: send}
    - {matching: '^(GET|HEAD|OPTIONS|get|head) ', operands: text url field...}
    - {flags: -d --download, operands: saved-url field...}
  example: NAME POST example.com f@a.csv => read a.csv, send example.com
lynx | w3m | links | elinks | ab | wrk | hey | siege | oha | lighthouse:
  operands: text... url
  does: fetch
  options: {upload: -p -D}
  example: NAME https://example.com => fetch example.com
grpcurl | websocat | wscat:
  does: send
  stdin: data
  style: long
  operands: host
  options: {data: -d, text: -H -proto -import-path, host: -c}
  example: NAME example.com:443 => send example.com
nc | ncat | netcat | telnet:
  operands: host
  does: fetch
  stdin: data
  options: {text: -w -p -q -i -s -x -X, flag: -e|--exec -c|--sh-exec -l|--listen}
  cases:
    - {flags: -e -c, does: "send local-data, execute downloaded"}
    - {flags: -l, operands: ""}
    - {flags: -z, stdin: text}
  prints: download
  example: NAME example.com 80 < a => read a, send example.com
socat:
  does: send
  prints: download
  cases:
    - {line: '(?i)\b(exec|system):', does: "send local-data, execute downloaded"}
    - {line: '(?i)\b(tcp|udp|openssl|ssl)\w*(-connect)?:(localhost|127\.)', does: send loopback}
    - {line: '(?i)\b(file|open|gopen):', does: send local-data}
    - {matching: '(?i)(^| )(-|stdin|stdio)( |$)', stdin: data}
  example: socat TCP:example.com:1 EXEC:sh => send, execute
ssh | autossh | mosh:
  operands: host script...
  does: fetch, execute
  stdin: script
  inside: remote
  options:
    flag: -4 -6 -A -a -C -f -G -g -K -k -M -N -n -q -s -T -t -v -X -x -Y -y
    text: -B -b -c -D -e -F -I -i -J -L -l -m -O -P -p -Q -R -S -W -w
    write: -E
    setting: -o
  cases:
    - {flags: -G -Q, without: -F -E, does: read, operands: ""}
    - {flags: -R, does: "send local-data, execute"}  # opens a local port to the other machine
  example: NAME -p 22 me@example.com rm /srv/a => fetch example.com, delete /srv/a, execute
scp:
  operands: endpoint...
  recursive: -r
  does: fetch
  options: {flag: -3 -4 -6 -A -B -C -O -p -q -R -r -s -T -v, text: -i -P -o -F -J -l -c -D -X, run: -S}
  example: scp a me@example.com:b => read a, send example.com
rsync:
  operands: endpoint...
  recursive: -r -a
  does: write
  options:
    flag: -r|--recursive -a|--archive -n|--dry-run --remove-source-files -v|--verbose -z|--compress -h -P --progress
      -q -c -R -b -u -d -l -L -k -K -H -p -E -A -X -o -g -D -t -U -N -O -J -S -W -x -m -I -y -C -F -0 -s -i -4 -6
      --delete|--del|--delete-before|--delete-after|--delete-during|--delete-excluded|--delete-delay|--delete-missing-args
    text: -e|--rsh --exclude --include -f|--filter --exclude-from --files-from --chmod --chown --port --bwlimit
      --include-from --info --debug --stderr --suffix --checksum-choice|--cc --rsync-path --max-delete --max-size --min-size
      --max-alloc --partial-dir --usermap --groupmap --timeout --contimeout --compare-dest --copy-dest --link-dest
      --compress-choice|--zc --compress-level|--zl --compress-threads --skip-compress --copy-as --address --sockopts --outbuf
      --out-format --log-file-format --password-file --early-input --stop-after --stop-at --read-batch --protocol --iconv
      --checksum-seed -B|--block-size -T|--temp-dir -M|--remote-option -@|--modify-window
    write: --log-file --write-batch --only-write-batch --backup-dir
  cases:
    - {flags: -n, matching: ':', operands: repository..., does: fetch}
    - {flags: -n, without: -e --rsync-path, operands: list..., does: read}
    - {flags: --delete, operands: mirror...}
    - {flags: --remove-source-files, matching: '^[^:]*$', operands: moved... destination}
  example: rsync -a --delete src/ out => read src, write out, delete out
sftp | ftp | lftp | tftp | smbclient | ncftp:
  operands: host
  does: fetch, execute
  options: {text: -i -P -o -u -U, ftp: -e -c}
  stdin: ftp
  cases: [{flags: -b -f, line: '-[bf] [^-]', does: "send local-data, execute"}]
  example: NAME example.com => fetch example.com, execute
ncftpput | croc | wormhole | ffsend | pastebinit | gist | wgetpaste:
  does: send local-data
  cases: [{verb: receive download, does: "fetch, write"}]
  example: NAME a => send
mail | mailx | sendmail | mutt | msmtp | swaks:
  does: send local-data
  options: {upload: -a -A --attach, text: -s}
  example: NAME me@example.com => send
ngrok | cloudflared | lt | localtunnel:
  does: execute
  cases: [{verb: delete, does: destroy cloud}, {verb: http tcp, does: send local-data}, {flags: --url --port, does: send local-data}]
  example: NAME http 80 => send
ssh-copy-id: {operands: host, does: send local-data, options: {text: -i -p -o}, example: ssh-copy-id example.com => send example.com}
nmap: {like: ping, style: long, options: {read: -iL, write: -oN -oX -oG}, example: nmap example.com => fetch example.com}
ping | ping6 | traceroute | tracepath | mtr | whois | ssh-keyscan | iperf3:
  operands: text... host
  does: fetch
  options: {text: -c -W -w -i -p -t -s -m -I, flag: -n -q -v -4 -6}
  example: NAME example.com => fetch example.com
dig | nslookup | host | drill:
  version: -v -V
  operands: lookup...
  options: {upload: -f}
  does: fetch
  example: NAME example.com => fetch
tsh: {does: execute, commands: {ssh: {like: ssh}, scp: {like: scp}}, example: "tsh ssh example.com rm /srv/a => execute, delete /srv/a"}
pssh | parallel-ssh | pdsh | clush:
  operands: script...
  does: fetch, execute
  inside: remote
  options: {text: -h -H -w -g -l -p -t, flag: -i -a -b}
  example: NAME -w a rm /srv/a => execute, delete /srv/a
