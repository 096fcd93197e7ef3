"""Installing a policy from a git repository."""
