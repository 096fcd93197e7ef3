"""What each role of a word does. `gatekeeper.shell.role_table` lists them."""
