# Words in a request to a web API, in lower case.

# In the name of an action. A mild verb counts alone, or with one resource.
verbs: delete destroy terminate purge wipe truncate erase
mild_verbs: drop remove
resources: >-
  db database table collection schema index all volume bucket app project server service cluster
  instance environment account repository
lose_nothing: cache protection preview reaction session can soft

# The names of fields and headers, by what they hold.
action_keys: >-
  action type method _method op operation command cmd x-amz-target x-http-method-override
  x-http-method x-method-override
sql_keys: sql query q statement statements stmt command
