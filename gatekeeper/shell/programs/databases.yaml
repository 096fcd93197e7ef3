# Database clients, queues and migration tools.

psql | pgcli:
  operands: database text
  does: fetch
  stdin: sql
  options:
    sql: -c|--command
    sql-file: -f|--file
    host: -h|--host
    write: -o|--output -L|--log-file
    flag: -l -X -1 -a -b -e -E -n -q -s -S -A -H -t -x -z -0 -w -W
    database: -d|--dbname
    text: -U|--username -p|--port -v|--set|--variable -F|--field-separator -P|--pset -R|--record-separator -T|--table-attr
  example: NAME -h example.com -c 'drop table a' => destroy example.com
mysql | mariadb | mycli | mysqlsh:
  operands: database
  does: fetch
  stdin: sql
  options: {host: -h|--host, sql: -e|--execute --init-command, write: --tee, optional: -p|--password, text: -u|--user -P|--port -S|--socket --defaults-file --login-path, database: -D|--database}
  example: NAME -proot -e 'select 1' => fetch
sqlite3 | sqlite | duckdb | litecli:
  operands: read sql...
  stdin: sql
  style: long
  options: {sql: -cmd -c -s, sql-file: -init -f, text: -separator -newline -nullvalue}
  cases: [{flags: -A -append -ui, does: write}]
  example: [NAME a.db 'select 1' => read a.db, NAME a.db 'delete from t' => destroy]
sqlcmd | clickhouse-client | clickhouse | cqlsh | snowsql | snow | trino | presto | usql | beeline | cypher-shell | sqlplus | spark-sql | cockroach:
  operands: sql...
  does: fetch, execute
  stdin: sql
  style: exact
  options: {sql: -q|-Q|--query -e|--execute -c, sql-file: -f|--file -i, host: -h|--host -S, text: -u -U -p -P --port, database: -d|--database}
  example: NAME -e 'truncate table a' => destroy, fetch, execute
mongosh | mongo:
  operands: repository
  does: fetch, execute
  stdin: mongo
  options: {mongo: --eval, host: --host, text: -u -p --port}
  example: NAME --eval 'db.dropDatabase()' => destroy, execute
redis-cli | valkey-cli | keydb-cli:
  operands: redis...
  does: send
  stdin: redis
  options:
    host: -h -u
    write: --rdb --functions-rdb
    flag: -2 -3 -c -e -x -4 -6 --tls --raw --no-raw --csv --json
    text: -p -a|--pass -n --user --pattern -t -s -r -i -d -D --name --sni --cacert --cacertdir --cert --key --count
  example: NAME -n 1 flushdb => destroy, send
dropdb | dropuser:
  does: destroy database
  options: {host: -h|--host}
  example: NAME a => destroy
pg_dropcluster | pg_resetwal: {does: destroy database, example: NAME a => destroy}
createdb | createuser | vacuumdb | reindexdb | pgbench | pg_ctl | initdb | pg_ctlcluster | mysqlimport:
  does: write database
  example: NAME a => write
pg_isready: {does: fetch, options: {host: -h}, example: pg_isready => fetch}
pg_dump | pg_dumpall | mysqldump | mariadb-dump:
  does: fetch
  options: {write: --file --result-file -f, host: -h|--host, optional: -p}
  example: NAME --file a => fetch, write a
mongodump | mongoexport:
  does: fetch, write
  options: {write: -o|--out, host: -h|--host --uri}
  example: NAME -o a => fetch, write a
pg_restore:
  does: send
  options: {flag: -c|--clean -l|--list, host: -h|--host, database: -d|--dbname, text: -U|--username -j|--jobs -p|--port -F -n -N -t -L --role}
  cases: [{flags: -l, without: -f --file, does: read}, {flags: -c, does: destroy database}]
  example: pg_restore --clean a => destroy
mongorestore | mongoimport:
  does: send
  cases: [{flags: --drop, does: destroy database}]
  example: NAME --drop a => destroy
mysqladmin | mariadb-admin:
  does: send
  cases: [{verb: drop shutdown, does: destroy database}]
  example: NAME drop a => destroy
influx | rabbitmqctl | rabbitmqadmin | rpk | nodetool | kafkactl | curator_cli | hdfs | hadoop:
  like: .service
  options: {sql: -execute}
  cases:
    - {verb: reset force_reset purge_* delete_* truncate*, does: destroy database}
    - {line: ' -(rm|rmr|format)\b', does: destroy database}
  example: NAME delete a => destroy
kafka-*:
  does: send
  style: exact
  cases: [{flags: --delete --offset-json-file, does: destroy database}, {flags: --reset-offsets, line: --execute, does: destroy database}]
  example: NAME --delete --topic a => destroy

prisma:
  does: execute
  style: exact
  cases:
    - {matching: '^migrate reset\b', does: destroy database}
    - {flags: --force-reset --accept-data-loss, does: destroy database}
    - {matching: '^db execute\b', stdin: sql}
  example: prisma migrate reset => destroy
rails | rake | sequelize | sequelize-cli | typeorm | typeorm-ts-node-* | knex | mikro-orm | artisan | console | symfony | sail | mix | drush | wp:
  operands: task...
  does: execute
  version: -v -V
  options: {code: --execute, text: -g|--grep}
  commands:
    runner | r | eval | php:eval | ev: {operands: code, does: execute, options: {text: -e|--environment}}
    console | c | tinker: {like: rails, stdin: code, cases: [{flags: --sandbox, stdin: text}]}
    dbconsole | db:cli: {stdin: sql, does: execute}
    dbal:run-sql | doctrine:query:sql | sql:query: {operands: sql, does: execute}
    run: {like: rails, options: {code: -e|--eval}}
  cases:
    - {line: '(?i)\b(rails_env|node_env|mix_env|--env)[ =]test', operands: ""}
    - verb: >-
        db:drop* db:reset db:purge* db:wipe db:truncate_all db:schema:load db:migrate:reset db:seed:replant
        db:migrate:undo:all schema:drop schema:fresh migration:fresh migrate:fresh migrate:reset
        migrate:refresh doctrine:*:drop doctrine:fixtures:load ecto.drop* ecto.reset* sql-drop sql:drop
      does: destroy database
    - {verb: "migrate:rollback ecto.rollback", flags: --all, does: destroy database}
    - {matching: '^(db (reset|drop|clean)|site empty)\b', does: destroy database}
    - {matching: '\bdb:migrate VERSION=0$', does: destroy database}
    - {verb: "credentials:show", does: "execute, read secret"}
    - {verb: hex.publish, does: send publish}
    - {matching: '^(destroy|d|generate|g) ', operands: ""}
  example: NAME db:drop => execute, destroy
manage.py | django-admin | django:
  does: execute
  options: {python: -c|--command}
  cases:
    - {matching: '^(flush|reset_db|reset_schema)\b|^migrate \S+ zero\b', does: destroy database}
    - {verb: dbshell, stdin: sql}
    - {verb: shell shell_plus, stdin: python}
  example: NAME flush => destroy
alembic | flask:
  does: execute
  cases: [{matching: '\bdowngrade base\b|^(db )?drop', without: --sql, does: destroy database}]
  example: NAME downgrade base => destroy
flyway | liquibase | dbmate | goose | sqlx | diesel | migrate | drizzle-kit | sea-orm-cli | sqitch | hasura:
  does: execute
  style: long
  cases:
    - {verb: clean drop drop-all dropAll reset fresh, does: destroy database}
    - {verb: down revert, flags: -all --all -a, does: destroy database}
    - {matching: '\bdown-to 0$', does: destroy database}
    - {verb: push, flags: --force, does: destroy database}
  example: NAME drop => destroy
dbt | airflow | celery:
  does: execute
  cases: [{matching: '^db (reset|clean)\b|\b(purge|delete)\b', does: destroy database}]
  example: NAME run => execute
sqlite-utils:
  does: write database
  cases:
    - {verb: drop-table, does: destroy database}
    - {matching: '^(tables|views|schema|rows|indexes|dump) ', does: read}
    - {matching: '^query ', operands: text read sql}
    - {matching: '^\S+\.\w+ ', operands: read sql}
  example: sqlite-utils drop-table a.db t => destroy
