"""Shell text to a syntax tree.

The scanner reads words, quotes and heredocs, the skeleton tells keywords from commands, and the
grammar gives them their structure.
"""
