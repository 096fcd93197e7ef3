# Each name is a regex.

# A SQL client's own commands, in lower case. One that is not listed may change the database.
runs: \.shell \.system \\! system
writes_file: \.output \.once \.backup \.save \\o \\out \\gx?
includes: \.read \\ir? \\include \\\. source
connects: \.open \\c \\connect \\u
reads: >-
  \.(?:tables?|schema|fullschema|index(?:es)?|indices|databases|dbinfo|dump|headers?|mode|width|show)
  \.(?:timer|quit|exit|help|nullvalue|separator|print|bail|echo|changes|eqp|timeout)
  \\(?:[dlxtq]\w*|conninfo|pset|set|unset|echo|a|z|h|\?|s[fv]|encoding|gset) go delimiter

# Variables that choose the server or the database.
host_variables: PGHOST MYSQL_HOST  # plain
variables: PG(?!PASS)\w+ \w*(?:HOST|PORT|URL|DATABASE|ENV|PROFILE|CONFIG)

redis_destroys: flushall flushdb shutdown
redis_deletes: del unlink  # a loss if the keys are not known
mongo_destroys: dropDatabase drop dropAllUsers
mongo_deletes: deleteMany remove  # a loss if there is no filter
