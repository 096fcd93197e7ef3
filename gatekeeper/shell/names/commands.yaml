# Words that the readers of command lines look for. Each is a regex, unless it is said to be plain.

# Alone, these only make a program describe itself.
about: --help -help --version -version

# To a program that is not known.
alarming_options: -[a-zA-Z]*(?:[rR]f|f[rR])[a-zA-Z]* --force --hard --delete of=.*
destructive_names: >-
  (?:[a-z]+[:_.-])*(?:destroy|nuke|wipe|terminate|obliterate)(?:[:_-][a-z]+)*
  delete drop purge truncate erase
  (?:[a-z]+[:_.-])*(?:db|database|ecto|schema|migrate)[:_.-](?:[a-z]+[:_-])?(?:drop|reset|purge|fresh|truncate)(?:[:_-][a-z]+)*
  (?:drop|reset|purge|delete|clean(?=[:_-]?(?:db|database)\b))[:_-]?(?:db|database|prod|production|cluster|stack)(?:[:_-][a-z]+)*

find_leading_options: -[HLPEXdsx]+ -O\d
find_runs: -exec -execdir -ok -okdir
find_writes: -fprint -fprint0 -fprintf -fls
find_name_tests: -name -iname -path -ipath -wholename
find_narrows: -empty -i?regex -[acm](?:time|min) -newer\w* -size -user -perm -xtype -lname
find_takes_text: -printf -\w*type -m..depth -group -links -inum -samefile -[ug]id

# A program that prints a token, and a host that the token is for.
own_hosts: >-
  gh@(?:api|uploads)\.github\.com glab@gitlab\.com gcloud@[\w.-]+\.googleapis\.com heroku@api\.heroku\.com
  az@(?:(?:management|dev)\.azure|graph\.microsoft)\.com fly(?:ctl)?@api\.(?:fly\.io|machines\.dev)
  doctl@api\.digitalocean\.com wrangler@api\.cloudflare\.com
# A program, and an option with which it may print a secret to standard error.
prints_aside: security@-g .*@--(?:debug|log-http|show-token)
# With these, a client prints its request, or may send it to another host than the URL's.
leaks_headers: >-
  -v --verbose --debug --trace.* --libcurl -K --config --resolve --connect-to --location-trusted
  --offline --print

ftp_uploads: \b(?:m?put|reput|--reverse)\b \s-[a-z]{0,9}R

# Plain. With these, a package manager runs another package's scripts, or none.
other_package: -w --workspace --workspaces -ws --filter -r --recursive -g --global --dry-run
short_for_script: {t: test, i: install, ci: install}

# Plain. The files that Make looks for, in order, and the variables that it begins with.
make_files: [GNUmakefile, makefile, Makefile]
make_variables: {MAKE: make, RM: rm -f}

# Plain. With these, an archive's members land under other names. `e` is that of `7z e`.
renames_members: --strip-components --transform --xform -s -j e
