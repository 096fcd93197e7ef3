"""How large a command may be before the gate stops reading it and asks."""

MAX_LENGTH = 500_000  # characters
MAX_DEPTH = 32  # substitutions, blocks, wrappers and functions inside one another
MAX_COMMANDS = 5_000  # simple commands, with each turn of a loop counted
MAX_WORDS = 30_000  # words, operators and the acts that come of them
MAX_TEXT = 4 * MAX_LENGTH  # characters after expansion
MAX_CHOICES = 256  # values followed for one word
MAX_FOLDERS = 32  # working directories that branches may have led to
MAX_MATCHES = 10_000  # files that one line's globs match, or that it serves or stages
MAX_ENTRIES = 200_000  # folder entries searched for those files
MAX_DOUBTS = 32  # unknown options in one command that may each take the next word
MAX_READINGS = 64  # of those options, once every reading with up to two operands is judged

# Of a script on disk, what lies past these is `execute`, and no question.
MAX_SCRIPT_LENGTH = 200_000  # characters of one file
MAX_SCRIPT_DEPTH = 6  # scripts that run one another
MAX_SCRIPTS = 32  # for one command line
MAX_TRUSTED_LENGTH = 20_000  # of a trusted one that is searched for the scripts that it runs
MAX_TRUSTED_COMMANDS = 300


class LimitError(Exception):
    """The command is past a limit. The message says which."""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the command is nested more than {MAX_DEPTH} levels deep")


def check_length(length: int) -> None:
    """Before text is joined, as it may be too large to make."""
    if length > MAX_TEXT:
        raise LimitError(f"the command is too long: it expands past {MAX_TEXT:,} characters")


class Allowance:
    """What one command line may still use, so that time stays linear in its length."""

    def __init__(self) -> None:
        self.commands = MAX_COMMANDS
        self.words = MAX_WORDS
        self.text = MAX_TEXT
        self.matches = MAX_MATCHES
        self.entries = MAX_ENTRIES

    def search(self, *, entries: int = 0, matches: int = 0) -> None:
        self.entries -= entries
        self.matches -= matches
        if self.entries < 0:
            raise LimitError(f"the command searches more than {MAX_ENTRIES:,} names for files")
        if self.matches < 0:
            raise LimitError(f"the command reaches more than {MAX_MATCHES:,} files")

    def spend(self, *, commands: int = 0, words: int = 0, text: int = 0) -> None:
        self.commands -= commands
        self.words -= words
        self.text -= text
        if self.commands < 0:
            raise LimitError(f"the line is too long: it runs more than {MAX_COMMANDS:,} commands")
        if self.words < 0:
            raise LimitError(
                f"the command is too long: it has more than {MAX_WORDS:,} words and acts"
            )
        if self.text < 0:
            raise LimitError(f"the command is too long: it expands past {MAX_TEXT:,} characters")
