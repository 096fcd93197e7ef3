"""The `web-markdown` action: a page is saved as markdown, and the model gets a pointer to it.

`action`, `access`, `job`, `pointer` and `chromium` run inside the gate and import nothing heavy.
The rest runs in a child process, which starts in `worker`.
"""
