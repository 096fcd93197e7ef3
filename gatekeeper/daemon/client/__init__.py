"""The hook client. `install` copies these files out of the package, so they import none of it."""
