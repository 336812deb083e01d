"""A localization that ftllexengine boots from files, some of them missing, broken or out of bounds."""

from pathlib import Path
from typing import Any

from ftllexengine import FluentLocalization, LocalizationBootConfig
from ftllexengine.integrity import IntegrityCheckFailedError
from ftllexengine.localization import PathResourceLoader

from fuzz_common import Case, attempt

LOCALES = ("en", "de", "lv")  # each message has its locale as its variable
RESOURCES = ("a", "sub/b")  # each holds the message of its own name
# What may stand at a resource's path, and the status of loading it.
FILES = {
    **dict.fromkeys(("sound", "junk", "at the limit"), "success"),
    **dict.fromkeys(("not UTF-8", "too long", "a folder", "a link out"), "error"),
    "missing": "not_found",
}
_LIMIT = 40


def lay_out(root: Path, files: dict[tuple[str, str], str], limit: str) -> PathResourceLoader:
    (root / "secret").write_text("a = secret")
    for (locale, resource), kind in files.items():
        (path := root / "locales" / locale / resource).parent.mkdir(parents=True, exist_ok=True)
        source = f"{path.name} = \xe9 {{ ${locale} }}\n" + "junk\n" * (kind == "junk")
        if kind in ("at the limit", "too long"):
            size = len(source.encode() if limit == "max_source_bytes" else source)
            source += "\n" * (_LIMIT - size + (kind == "too long"))
        if kind == "a folder":
            path.mkdir()
        elif kind == "a link out":
            path.symlink_to(root / "secret")
        elif kind != "missing":
            path.write_text(source, "latin-1" if kind == "not UTF-8" else "utf-8")
    options: dict[str, Any] = {limit: _LIMIT}
    return PathResourceLoader(f"{root}/locales/{{locale}}", **options)


def check_loading(case: Case, loader: PathResourceLoader, files: dict[tuple[str, str], str]) -> None:
    locales, resources = (tuple(dict.fromkeys(column)) for column in zip(*files, strict=True))
    l10n = FluentLocalization(locales, resources, loader, strict=False, use_isolating=False)
    summary, statuses = l10n.get_load_summary(), [FILES[kind] for kind in files.values()]
    got = [(each.locale, each.resource_id, each.status, each.has_junk) for each in summary.results]
    expected = [(*place, FILES[kind], kind == "junk") for place, kind in files.items()]
    case.equal(got, expected, "each resource has its status")
    junk = [*files.values()].count("junk")
    counts = [summary.successful, summary.not_found, summary.errors, summary.junk_count]
    lists = summary.get_successful(), summary.get_not_found(), summary.get_errors(), summary.get_all_junk()
    totals = [*map(statuses.count, ("success", "not_found", "error")), junk]
    case.equal((counts, list(map(len, lists))), (totals, totals), "a summary adds up")

    homes = {path[-1]: locale for (locale, path), kind in reversed(files.items()) if FILES[kind] == "success"}
    variables = {name: {locale} for name, locale in homes.items()}
    texts = {name: l10n.format_value(name, {code: code for code in LOCALES})[0] for name in homes}
    case.equal(
        (texts, l10n.get_all_message_variables(), {name: l10n.get_message_variables(name) for name in homes}),
        ({name: f"\xe9 {locale}" for name, locale in homes.items()}, variables, variables),
        "a message comes from the first locale that has it",
    )

    required = frozenset(name for name in "ab" if case.boolean())
    schemas = {name: {case.choice(LOCALES)} for name in "ab" if case.boolean()}
    config = LocalizationBootConfig(locales, resources, loader, None, schemas, required, strict=False)
    checks = {
        "require_clean": totals[0] == len(files) and not junk,
        "required_messages": required <= homes.keys(),
        "validate_message_schemas": all(variables.get(name) == schemas[name] for name in schemas),
    }
    context = getattr(attempt(config.boot, IntegrityCheckFailedError), "context", None)
    failed = context and context.operation
    first = next((name for name, passes in checks.items() if not passes), None)
    case.equal(failed, first, "booting stops at the first check that fails", config=config)
