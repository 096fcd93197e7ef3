# Python's functions, by their full names. Each is a regex.

deletes: os\.(?:remove|unlink|rmdir|removedirs) shutil\.rmtree
copies: shutil\.(?:copy|copy2|copyfile|copytree)
moves: shutil\.move os\.(?:rename|renames|replace)
saves: os\.truncate .*\.(?:to_(?:csv|parquet|excel|json|pickle)|savefig) numpy\.save\w*
opens: (?:(?:io|codecs|gzip|bz2|lzma|tarfile|aiofiles)\.)?open zipfile\.ZipFile
runs: >-
  os\.(?:system|popen) pty\.spawn pexpect\.(?:run|spawn) asyncio\.create_subprocess_shell
  subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)
runs_words: os\.exec[lv]p? asyncio\.create_subprocess_exec
requests: >-
  (?:requests|httpx|aiohttp|urllib3)\.(?:\w+\(\)\.)?(?:get|head|post|put|patch|delete|request)
  urllib\.request\.(?:urlopen|Request|urlretrieve)
decodes: >-
  base64\.\w*decode\w* binascii\.(?:a2b_\w+|unhexlify) codecs\.decode bytes\.fromhex
  (?:zlib|gzip|bz2|lzma)\.decompress marshal\.loads
shows: print pprint\.pprint rich\.print sys\.std(?:out|err)\.write click\.echo

# With no effects.
gives_argument: >-
  str list tuple set sorted reversed iter os\.fspath os\.path\.(?:normpath|expanduser) textwrap\.dedent
  contextlib\.closing tqdm\.tqdm sqlalchemy\.(?:sql\.)?text psycopg2?\.sql\.SQL
gives_no_content: len bool type isinstance hash any all
makes_path: pathlib\.\w*Path
makes_temporary: tempfile\.(?:mk[sd]?temp|\w*Temporary\w+|gettempdir)

# Databases and cloud stores.
connects: >-
  .*\b(?:connect|create_(?:async_)?engine|create_pool|from_url|(?:Strict|Fake\w*)?Redis|MongoClient)
  boto3\.(?:.*\.)?(?:client|resource)
in_a_file: (?:sqlite3|aiosqlite|duckdb)\..*
in_memory: (?:fakeredis|mongomock)\..* duckdb\.(?:sql|execute|query).*
empties: >-
  .*\.(?:drop_(?:all|database|collection|tables?)|flush(?:all|db)|terminate_instances)
  .*\.delete_(?:table|bucket|stack|cluster|db_\w+) .*\.(?:all\(\)|query(?:\(\))?)\.delete
  pymongo\..*\.drop .*\.__table__\.drop

# Methods, by their last name alone.
queries: exec\w* query\w* raw sql command
uploads: upload_(?:file|fileobj|folder|from_filename) push_to_hub
edits_string: strip lstrip rstrip lower upper replace removeprefix removesuffix
takes_text: >-  # a name as text to compare or edit, or a file to use without showing it
  replace sub append add (?:starts|ends)with count index find split exists is_?file isdir load_dotenv
  write getsize stat
