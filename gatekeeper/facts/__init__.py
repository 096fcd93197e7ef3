"""What is on the disk and in the system, gathered before a decision."""
