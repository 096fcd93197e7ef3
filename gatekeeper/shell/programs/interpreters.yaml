# Programs that run code in a general language.

python | python2 | python3 | python[23].* | pypy | pypy3 | py | ipython:
  operands: run argument...
  stdin: python
  does: execute
  options: {python: -c, command: -m, text: -W -X, flag: -u -B -O -I -E -s -S -q -b -i -P}
  cases:
    - {line: '^(-[uBq] )?-m (json\.tool|pip|gatekeeper)\b', does: read names-only}
    - {matching: '^(\S*/)?manage\.py ', operands: command...}
  example: NAME -c "import shutil; shutil.rmtree('a')" => execute, delete a
node | nodejs | tsx | ts-node | babel-node | zx:
  operands: run text...
  stdin: code
  does: execute
  version: -v
  options: {code: -e|--eval -p|--print -pe, text: -r|--require --import --loader --env-file}
  cases: [{matching: '^ace\b', operands: task...}]
  example: NAME app.js => execute app.js
deno:
  stdin: code
  commands:
    run | install | serve: {operands: run text..., does: execute}
    eval: {operands: code}
    task: {operands: task}
    publish: send publish
  example: deno run https://example.com/a.ts => fetch example.com, execute
perl:
  operands: run read...
  stdin: code
  does: execute
  version: -v
  options: {code: -e|-E, optional: -i -M -m -I -F -C}
  cases: [{flags: -i, operands: run write...}]
  example: NAME -pi -e s/a/b/ a => execute, write a
ruby | jruby:
  like: perl
  options: {text: -r -p --port, address: --bind-address}
  cases: [{line: '^-run -e ?httpd ', operands: served, default: ., recursive: always}]
  example: NAME -e 'puts 1' => execute
php:
  operands: run text...
  stdin: code
  does: execute
  version: -v
  options: {code: -r, text: -d, address: -S, served: -t}
  cases:
    - {flags: -S, operands: run served, default: ., recursive: always}
    - {line: '^--ini$', does: read}
    - {line: '^-[lmi]( [^-]\S*)*$', operands: read..., does: read}
    - {matching: '^(\S*/)?(artisan|console) ', operands: command...}
  example: php -r 'echo 1;' => execute
lua | luajit | Rscript | R | julia | osascript | groovy | scala | elixir | guile | racket | tclsh | expect | runghc | kotlin | octave:
  operands: run text...
  stdin: code
  does: execute
  version: -v -V
  options: {code: -e}
  example: NAME a => execute a
jbang: {operands: run text..., does: execute, example: jbang a.java => execute a.java}
java:
  style: long
  does: execute
  options: {run: -jar, text: -cp|-classpath}
  example: java -jar a.jar => execute a.jar
