# Names in the languages that are searched and not parsed: JavaScript, Perl, Ruby, PHP and others.
# Each is a regex.

# Functions, by what they do with their first argument.
deletes: >-
  rmtree os\.remove (?:unlink|rmdir|rm|remove)Sync unlink rm rmdir rm_[rf]{1,2} rimraf remove_tree
  remove_dir File\.delete (?:Deno|file)\.remove
writes: (?:write|append)File(?:Sync)? file_put_contents (?:File|Bun)\.write
reads: open read(?:File(?:Sync)?)? file_get_contents require
opens: open fopen  # the second argument is the mode
copies: (?:copyFile|cp)Sync FileUtils\.cp(?:_r)?
moves: os\.rename renameSync FileUtils\.mv
runs: system popen exec(?:File)?Sync spawn(?:Sync)? shell_exec passthru do\sshell\sscript System\.cmd
runs_source: source source_url import
queries: exec\w{0,12}+ query\w{0,9}+ raw sql text statement
prints: print log puts echo
gets_variable: (?:os\.)?getenv ENV

# Methods, by what they do with the value before them.
deletes_itself: (?:unlink|rmdir|rmtree|deleteRecursively|deleteDir)\( rmtree\b
loops: each forEach map
empties_store: >-  # in any case
  drop_?(?:all|database|collection|schema|table(?:IfExists)?) sync(?=\(\{\s?force:\s?true) flush(?:all|db)
  delete_(?:table|bucket|stack|cluster|db_\w++) terminate_instances

# Their literals are text to compare, edit or print, or name a file that is used and not shown.
replaces_text: replace(?:All)? g?sub
takes_text: >-
  append push (?:starts|ends)[wW]ith includes count index(?:Of)? split print log exists(?:Sync)?
  loadEnvFile config\(\{\s?path:

# These count wherever they stand.
evaluates: exec eval
decodes: atob base64_decode decode_base64 decode64 gzinflate unpack Buffer\.from
downloads: urlopen curl_exec fetch https?\.get URI\.open
uploads: axios\.(?:post|put)
deletes_url: >-
  \b(?:axios|got|ky|Faraday|HTTParty|RestClient|Http|HTTP|Tiny->new|require\(<\d+>\))(?:\.|->|::)delete
method: \bmethod:\s? CURLOPT_CUSTOMREQUEST,\s?  # what stands before a request's method
uploads_file: upload_file
local_data: open\( readFile
starts_processes: child_process shelljs getRuntime  # then the method `exec` runs a command

# Paths.
home: >-
  (?:require\(.os.\)|os)\.homedir\(\) process\.env\.HOME Dir\.home ENV\[.HOME.\]
  (?:os\.)?getenv\(.HOME.\) \$ENV\{HOME\}
joins_paths: join resolve \w{0,9}Path joinpath file\.path
keeps_path: Pathname(?:\.new)? expand\w*+ \w{3,4}path str list sorted i?glob(?:Sync)? wildcard File

# In these programs' code, backticks run a command, as do `qx(…)` and `%x(…)`.
has_backticks: perl j?ruby rails php
before_value: puts print say echo p do if unless and or return
