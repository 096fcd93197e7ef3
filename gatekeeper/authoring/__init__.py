"""Tools for a policy's author: lint, policy tests and drafts."""
