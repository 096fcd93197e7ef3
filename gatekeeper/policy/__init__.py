"""Policy files: strict YAML with positions, the grammar, layers, lint and policy tests."""
