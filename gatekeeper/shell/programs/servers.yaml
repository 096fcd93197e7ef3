# Web servers that offer a folder as it is. Each listens on every address unless it is told otherwise.

http.server | SimpleHTTPServer | RangeHTTPServer | uploadserver:
  operands: text served
  default: .
  does: execute
  recursive: always
  options: {served: -d|--directory, address: -b|--bind, text: -p|--protocol}
  example: python3 -m NAME -d site => execute, read site
serve:
  like: http.server
  operands: served
  options: {address: -l|--listen, text: -p -c|--config, flag: -s|--single -d|--debug -C|--cors -n|--no-clipboard}
  example: npx serve site => execute, read site
http-server | live-server | static-server | light-server | miniserve | darkhttpd | dufs | sfz | simple-http-server | basic-http-server | servor:
  like: http.server
  operands: served
  options: {address: -a|--addr --host --ip -i|--interfaces, text: -p|--port -P|--proxy, optional: -c -d -o}
  example: NAME site => execute, read site
httpd:
  does: execute
  version: -v -V
  options: {address: -p, served: -h}
  cases: [{flags: -p -h, operands: served, default: ., recursive: always}]
  example: busybox httpd -p 80 -h site => execute, read site
twistd:
  does: execute
  options: {served: --path}
  recursive: always
  example: twistd web --path site => execute, read site
jwebserver: {like: http.server, cases: [{without: -b, operands: "", ignores: served}], options: {address: -b|--bind-address}, example: jwebserver => execute}
caddy:
  like: nginx
  commands: {file-server: {like: http.server, options: {served: -r|--root, address: -l|--listen}}}
  example: caddy file-server --root site => execute, read site
