"""The policy format: every key, its shape and its meaning. The loader and `schema` both use it."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module

from gatekeeper.core.acts import EFFECTS, NAMES_ONLY, UNJUDGED
from gatekeeper.policy import values
from gatekeeper.policy.destination_grammar import DESTINATIONS, TRUSTS, VOUCHED
from gatekeeper.policy.shapes import (
    Anything,
    Boolean,
    Choice,
    Either,
    Entry,
    Integer,
    Key,
    ListOf,
    MapOf,
    Name,
    Object,
    Report,
    Shape,
    Text,
)
from gatekeeper.policy.values import FIELD, MATCH, Duration, Expectation, JsonSchema, Regex
from gatekeeper.shell.tags import TAGS

VERSION = 1

_TEXT = Text()
_TEXTS = ListOf(_TEXT)
_FIELDS = ListOf(FIELD)
_REGEXES = ListOf(Regex())


def _some(shape: Shape) -> ListOf:
    """A list that may not be empty, because leaving it out would mean something wider."""
    return ListOf(shape, filled=True)


_EFFECTS = _some(Choice(EFFECTS, "effect"))
_MODE = Key(Choice(("enforce", "monitor")), "`monitor` only logs verdicts.")
_TAG = Choice(sorted({*TAGS, NAMES_ONLY, UNJUDGED}), "tag")


def _check_budget(budget: Entry, report: Report) -> None:
    if "within" in budget and "calls" not in budget:
        report.error(budget.where("within"), "`within` applies only to `calls`", "add `calls`")


BUDGET = Object(
    {
        "calls": Key(Integer(), "How many calls are admitted. One that never ran is free."),
        "retries": Key(Integer(), "How often the same call may follow its failure."),
        "reselections": Key(Integer(), "How often an agent may turn to another tool."),
        "within": Key(Duration(), "Counts `calls` in this sliding window, not per request."),
    },
    _check_budget,
)

TEAM = Object(
    {
        "name": Key(values.ID, "Everyone who has this name shares them.", required=True),
        "lease": Key(Duration(), "After this silence of its machine, a running change is held."),
    }
)

SERVER = Object(
    {
        "names": Key(_TEXTS, "Its other names; globs work."),
        "known_by": Key(_TEXTS, "In a pack: texts in the command or address of such a server."),
    }
)

TARGET = Object(
    {
        "description": Key(_TEXT, "What it is."),
        "words": Key(_TEXTS, "The words by which a reason names it."),
    }
)

GRANT = Object(
    {
        "permissions": Key(_some(_TEXT), "The permissions that it gives.", required=True),
        "users": Key(_some(_TEXT), "Only to these users of the operating system."),
        "groups": Key(_some(_TEXT), "Only to members of these groups of the operating system."),
        "agents": Key(_some(_TEXT), "Only to these agents: `main`, or a subagent's type."),
    }
)

CASE = Object(
    {
        "args": Key(MATCH, "The arguments for which this case holds.", required=True),
        "target": Key(Name("target"), "What it reaches then."),
        "effects": Key(_EFFECTS, "What it does then."),
        "permissions": Key(_TEXTS, "What the caller needs then."),
    }
)


def _check_status(status: Entry, report: Report) -> None:
    if not status.get("applied") and not status.get("not_applied") and status.get("settles", True):
        report.error(status.at, "this check can settle nothing", "add `applied` or `not_applied`")


STATUS = Object(
    {
        "tool": Key(Name("declared tool"), "The tool that tells the outcome.", required=True),
        "arguments": Key(MATCH, "Its arguments; `$x` is the held call's argument `x`."),
        "applied": Key(MATCH, "A result that says that the change was made."),
        "not_applied": Key(MATCH, "A result that says that it was not."),
        "settles": Key(Boolean(), "`false`: the agent may look, and only a person can settle."),
        "checks": Key(Integer(), "How often the tool may be asked in one request."),
        "within": Key(Duration(), "For how long after the hold began it may be asked."),
    },
    _check_status,
)


def _check_returns(returns: Entry, report: Report) -> None:
    if "items" in returns and "pattern" in returns:
        hint = "keep `items` for data, or `pattern` for text"
        report.error(returns.where("pattern"), "`items` already says where the records are", hint)


RETURNS = Object(
    {
        "items": Key(FIELD, "The dotted path to the list of records, if the result wraps it."),
        "pattern": Key(Regex(cased=True), "In text: each match is a record of its named groups."),
        "empty": Key(_REGEXES, "Texts that say that there is no record."),
        "schema": Key(JsonSchema(), "What each record must fit. Others are withheld."),
        "vouched": Key(VOUCHED, "Fields that the system sets, by kind. All others are free text."),
    },
    _check_returns,
)

FAILURES = Object(
    {
        "when": Key(MATCH, "A result that arrives as a success but reports a failure."),
        "permission": Key(_REGEXES, "Error texts that mean: not permitted."),
        "unknown": Key(_REGEXES, "More error texts that mean: the outcome is unknown."),
        "certain": Key(
            _REGEXES, "Error texts that read like a timeout, and mean: nothing was done."
        ),
    }
)

CONTRACT = Object(
    {
        "description": Key(_TEXT, "When to use the tool. Shown in reroutes."),
        "not_for": Key(_TEXT, "The look-alike case in which not to use it. Shown in reroutes."),
        "target": Key(Name("target"), "What it reaches."),
        "effects": Key(_EFFECTS, "Everything that it does there, in the worst case."),
        "cases": Key(ListOf(CASE), "For a tool that does several things. The first match holds."),
        "permissions": Key(ListOf(Name("permission")), "The caller needs all of them."),
        "arguments": Key(JsonSchema(), "What the arguments must fit."),
        "paths": Key(_FIELDS, "The arguments that name local files, for rules with `path`."),
        "urls": Key(_FIELDS, "The arguments that name what it contacts, for rules with `host`."),
        "shell": Key(_FIELDS, "The arguments that hold a command line, which is judged as one."),
        "sql": Key(_some(FIELD), "The arguments that hold SQL, whose statements give the effects."),
        "tags": Key(ListOf(_TAG), "Finer kinds of its effects, for a rule's `tag`."),
        "destinations": Key(DESTINATIONS, "The arguments that say where a call goes, by kind."),
        "reason": Key(Choice(("required", "optional")), "Whether a call must give one."),
        "purpose": Key(Choice(("required", "optional")), "Whether a purpose must cover the call."),
        "returns": Key(RETURNS, "The records in its result."),
        "failures": Key(FAILURES, "How to read its failures."),
        "idempotent": Key(Boolean(), "A resend is safe, so an unknown outcome holds nothing."),
        "scope": Key(_FIELDS, "The arguments that name the thing changed. A hold spares others."),
        "status": Key(STATUS, "How to learn an unknown outcome."),
        "audit": Key(ListOf(values.AUDIT), "Fields to log: `reason`, `args.x`, `result.x`."),
        "budget": Key(BUDGET, "Limits on this tool."),
    }
)
# What a policy may add to the contract of one of the host's own tools.
BUILTIN_KEYS = (
    "description",
    "not_for",
    "reason",
    "purpose",
    "permissions",
    "arguments",
    "destinations",
    "audit",
    "budget",
)

_CAPTURES = ListOf(Regex(captures=True))
SLOT = Either(
    Object(
        {
            "patterns": Key(_CAPTURES, "Regexes with one group, read from the prompt."),
            "aliases": Key(MapOf(_TEXT), "From the prompt's word to the tool's value."),
            "many": Key(Boolean(), "A change may rest on any of several values."),
        }
    ),
    _CAPTURES,
)
SLOT.may_be_empty = True

_TARGET = Name("target or *")
PERMIT = Object(
    {
        "target": Key(_some(_TARGET), 'The targets that it opens, or "*".', required=True),
        "effects": Key(_EFFECTS, "The effects that it permits there.", required=True),
        "tools": Key(_some(Name("declared tool")), "Only through these tools; globs work."),
        "arguments": Key(MATCH, "What the call's arguments must match."),
        "results": Key(MATCH, "What each record must match. Others are withheld."),
    }
)

PROMPT_EXAMPLES = Object(
    {
        "match": Key(_TEXTS, "Prompts that must select it, as an order or in doubt."),
        "no_match": Key(_TEXTS, "Prompts that must not select it."),
    }
)

PURPOSE = Object(
    {
        "description": Key(_TEXT, "What it is for. Told to the model."),
        "prompt": Key(_REGEXES, "Any match in the prompt selects it. Case is ignored."),
        "unless_prompt": Key(_REGEXES, "Any match vetoes it, and ends it if it was selected."),
        "exclusive": Key(Boolean(), "Once it is selected, purposes without this key are dropped."),
        "slots": Key(MapOf(SLOT), "Values to read from the prompt, used as `$name` in matches."),
        "governs": Key(
            ListOf(_TARGET), 'The targets that it restricts, or "*". Default: declared ones.'
        ),
        "permits": Key(ListOf(PERMIT), "What may be done on those targets.", required=True),
        "trusts": Key(TRUSTS, "Sources whose free text may give destinations. Use it sparingly."),
        "otherwise": Key(Choice(("deny", "ask")), "The verdict on a call that it does not permit."),
        "confirm": Key(
            Choice(("doubtful", "always", "never")),
            "When the user is asked before its first change. With `never`, words alone decide.",
        ),
        "examples": Key(PROMPT_EXAMPLES, "Prompts that `test` and `validate` hold it against."),
        "budget": Key(BUDGET, "Limits on the targets that it governs."),
        "mode": _MODE,
    }
)

CONDITION = Object(
    {
        "tool": Key(_some(Name("tool")), "The tool's name; globs work."),
        "target": Key(_some(Name("target")), "The target of the act."),
        "effect": Key(_EFFECTS, "The effect of the act."),
        "path": Key(_some(values.PATH), "Globs; may start with `~`, `{project}` or `{tmp}`."),
        "host": Key(_some(values.HOST), "Host names; `*.example.com` for those below."),
        "command": Key(_some(values.COMMAND), "A program and its subcommands: `git push`."),
        "flags": Key(_some(values.FLAG), "Options of the command, also in clusters."),
        "branch": Key(_some(values.BRANCH), "A branch that the act changes; globs work."),
        "tag": Key(_some(_TAG), "A finer kind of effect."),
        "line": Key(_some(_TEXT), "A whole command, exactly as `check` shows its line."),
        "statement": Key(_some(_TEXT), "A kind of SQL on one table, as `check` shows it."),
        "args": Key(MapOf(Expectation(), FIELD, filled=True), "A match on the call's arguments."),
        "reason": Key(_some(Regex()), "Regexes on the call's reason. Case is ignored."),
        "agent": Key(_some(_TEXT), "`main`, or a subagent's type."),
        "users": Key(_some(_TEXT), "The user of the operating system is one of these."),
        "groups": Key(_some(_TEXT), "That user is in one of these groups."),
        "purpose": Key(_some(Name("purpose")), "A purpose that the call comes under."),
        "declared": Key(Boolean(), "Whether the tool is one that this policy declares."),
        "contract": Key(Boolean(), "Whether the tool has a contract, declared or built in."),
    }
)

REPOSITORY = Object(
    {
        "branch": Key(_TEXT, "The branch that is checked out. Default: `main`."),
        "default_branch": Key(_TEXT, "The default branch, if it has an unusual name."),
        "edited": Key(_TEXTS, "Tracked files with changes that are not committed."),
        "untracked": Key(_TEXTS, "Files that git neither has nor ignores."),
        "ignored": Key(_TEXTS, "Files that git ignores."),
        "too_large": Key(_TEXTS, "Files that git cannot restore and the gate cannot keep."),
        "scripts": Key(MapOf(_TEXT), "The text of each script that is new or changed, by path."),
        "unpushed": Key(_TEXTS, "The subjects of commits that only this branch has."),
        "others_commits": Key(_TEXTS, "Those of other people's that a forced push would drop."),
        "stashes": Key(_TEXTS, "The messages of the stashes."),
        "merged": Key(_TEXTS, "The branches that are merged."),
        "other_worktrees": Key(_TEXTS, "The others, if the conversation is in a linked worktree."),
    }
)

CALL_KEYS = {
    "call": Key(_TEXT, "The tool's name.", required=True),
    "args": Key(MapOf(Anything()), "The call's arguments."),
    "agent": Key(_TEXT, "The type of the subagent that makes it."),
    "user": Key(_TEXT, "The user who makes it. Default: whoever runs the test."),
    "groups": Key(_TEXTS, "That user's groups. Default: none, if `user` is given."),
    "reason": Key(_TEXTS, "Its stated reason."),
    "repository": Key(REPOSITORY, "The repository's state. Without it, none is known."),
}
EXAMPLE = Object(CALL_KEYS | {"prompt": Key(_TEXT, "The user's prompt before it.")})
EXAMPLES = Object(
    {
        "match": Key(ListOf(EXAMPLE), "Calls that the rule must match."),
        "no_match": Key(ListOf(EXAMPLE), "Calls that it must not match."),
    }
)


def _check_rule(rule: Entry, report: Report) -> None:
    ways = [key for key in ("to", "set", "action") if key in rule]
    if rule["then"] == "reroute" and len(ways) != 1:
        report.error(
            rule.where("then"), "a reroute needs one of `to`, `set` or `action`", "give one"
        )
    if rule["then"] != "reroute" and ways:
        text = f"`{ways[0]}` goes only with a reroute"
        report.error(rule.where(ways[0]), text, "write `then: reroute`")
    if rule.get("remember") and rule["then"] != "ask":
        report.error(rule.where("remember"), "only a question can be remembered", "remove it")
    if "with" in rule and "action" not in rule:
        report.error(rule.where("with"), "`with` goes only with an action", "add `action`")


RULE = Object(
    {
        "id": Key(values.ID, "Its name, and the code of its verdict.", required=True),
        "when": Key(_some(CONDITION), "Conditions on one act; a list is ORed.", required=True),
        "unless": Key(ListOf(CONDITION), "Conditions that exempt that act; a list is ORed."),
        "then": Key(Choice(("allow", "ask", "deny", "reroute")), "The verdict.", required=True),
        "mode": _MODE,
        "message": Key(_TEXT, "Why. The user reads it in a question, and the model in a refusal."),
        "advice": Key(_TEXT, "What to do instead. Only the model reads it."),
        "remember": Key(
            Either(Boolean(), Choice(("folder", "command"))),
            "Whether a yes covers the same thing, folder or command for the conversation.",
        ),
        "to": Key(Name("tool"), "Reroute: the tool to use instead."),
        "set": Key(MapOf(Anything()), "Reroute: the arguments to rewrite."),
        "action": Key(Name("action"), "Reroute: the action that serves the call."),
        "with": Key(MapOf(Anything()), "The action's options."),
        "examples": Key(EXAMPLES, "Calls that `test` and `validate` hold the rule against."),
    },
    _check_rule,
)

EXCEPTION = Object(
    {
        "rule": Key(_TEXT, "The id of a rule of this layer, or of its packs.", required=True),
        "why": Key(_TEXT, "For whoever reads it later.", required=True),
        "when": Key(_some(CONDITION), "The acts that it exempts; a list is ORed. Default: all."),
        "project": Key(values.PROJECT, "Only in the projects in this folder."),
        "until": Key(values.UNTIL, "Its last day, or the time at which it ends."),
    }
)

SECRETS = Object(
    {
        "patterns": Key(
            MapOf(Regex(cased=True)),
            "Your own formats, by name. If a regex has a group, the first is the secret.",
        ),
        "exempt_paths": Key(
            ListOf(values.PATH), "Files that may be read unmasked, and may take a secret."
        ),
        "exempt_tools": Key(
            ListOf(Name("tool")), "Tools that may give and take secrets; globs work."
        ),
    }
)


class _Programs(MapOf):
    """A program's grammar imports the shell's analysis, which most policies need not wait for."""

    def __init__(self) -> None:
        self.key, self.may_be_empty = None, True

    @cached_property
    def value(self) -> Shape:  # type: ignore[override]
        import_module("gatekeeper.shell.analysis")  # threads that enter it by two ways can deadlock
        from gatekeeper.policy.program_grammar import PROGRAM

        return PROGRAM


POLICY = Object(
    {
        "version": Key(Integer(1), f"The format's version: {VERSION}."),
        "extends": Key(ListOf(Name("source")), "Files, folders and `builtin:` packs to merge in."),
        "disable": Key(ListOf(Name("inherited rule")), "The ids of inherited rules to drop."),
        "mode": _MODE,
        "undeclared_tools": Key(
            Choice(("pass", "ask", "deny")), "For a tool with no contract. Default: `pass`."
        ),
        "protect_gate": Key(Boolean(), "Whether to ask before changes to the gate. Default: yes."),
        "allow_rules": Key(
            Choice(("any", "managed")),
            "In the managed layer, `managed` ignores users' `allow` rules.",
        ),
        "servers": Key(MapOf(SERVER), "MCP servers, by the name that their contracts use."),
        "targets": Key(MapOf(TARGET), "What tools reach."),
        "grants": Key(ListOf(GRANT), "Who holds which permissions."),
        "tools": Key(MapOf(CONTRACT), "Contracts, by tool name or glob."),
        "purposes": Key(MapOf(PURPOSE), "What a kind of request may do."),
        "rules": Key(ListOf(RULE), "Conditions that hold on every request."),
        "exceptions": Key(ListOf(EXCEPTION), "What rules are to leave alone."),
        "programs": Key(_Programs(), "In-house programs, for judging shell commands."),
        "secrets": Key(SECRETS, "More formats of secrets, and what is exempt from masks."),
        "budget": Key(BUDGET, "Limits across all tools that have a target."),
        "team": Key(
            TEAM, "Shares `within` windows and holds, in the database GATEKEEPER_DATABASE."
        ),
        "define": Key(Anything(), "A place for YAML anchors. The gate ignores it."),
    }
)
