"""The agents that the gate serves. Each decodes its events, encodes replies and installs hooks."""
