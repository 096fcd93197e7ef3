"""What spares the user a question: an earlier approval, an exception or a pause."""
