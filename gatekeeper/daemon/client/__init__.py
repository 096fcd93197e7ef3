"""The hook client. `install` copies its modules out of the package, so they import only copies."""
