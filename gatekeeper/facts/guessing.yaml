# The words by which the gate guesses what a tool with no contract does to local files.

# In a tool's name:
reads: read get list search find view show stat tree grep glob cat info describe query fetch
lists: list ls tree stat info glob find search exists metadata status
searches contents: grep ripgrep rg
writes: write edit replace update create patch append save put insert modify touch mkdir truncate
  overwrite download export chmod
deletes: delete remove rm rmdir unlink trash erase purge
moves: move rename mv
copies: copy cp zip compress archive backup
sends: upload attach attachment send share post publish import issue comment email mail message
uploads: upload attach
opens: read cat open view load upload attach
shells: shell bash sh terminal zsh applescript

# Whole names of arguments, in lower case and with nothing between their words:
verb arguments: action operation op method command mode
working folders: cwd workdir workingdir workingdirectory dir directory
remote arguments: owner repo repository bucket bucketname projectid branch ref host hostname
  container containerid containername pod podname namespace driveid siteid vault sandboxid

# In an argument's name:
path arguments: path paths file files filename filenames filepath filepaths dir directory
  directories folder dest destination source src target uri to from attachment attachments output
  input
output arguments: dest destination output out save to new
input arguments: source src input from attachment attachments
folder arguments: cwd workdir working repo repository project root workspace
elsewhere arguments: remote
content arguments: content contents edits
prose arguments: body content contents text message title description comment note query prompt
  pattern summary reason subject regex selector string
command arguments: command commands cmd argv commandline
command qualifiers: shell bash line string exec run
code arguments: code script
