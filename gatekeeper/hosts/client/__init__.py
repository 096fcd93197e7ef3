"""The hosts' part of the hook client. `install` copies these files out of the package."""
