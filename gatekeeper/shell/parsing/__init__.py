"""Shell text to a syntax tree.

tree-sitter-bash gives the structure. Left to itself it misreads some words, heredocs and line ends
and loses commands with no error, so the scanner lifts those out first and hands it a skeleton.
"""
