"""The symbols that Fandango predefines. Each <name> stands for <_name>, so a spec can narrow it."""

_CONTROLS = """NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI
DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US SP"""
_CONTROL_CODES = {name: code for code, name in enumerate(_CONTROLS.split())} | {"DEL": 0x7F}

_BODIES = {
    "char": r"r'(?s:.)'",
    "printable": r"r'[ -\[\]-~\t-\r]'",  # Fandango's has no backslash
    "whitespace": r"r'[ \t-\r]'",
    "digit": "r'[0-9]'",
    "hexdigit": "r'[0-9A-Fa-f]'",
    "octdigit": "r'[0-7]'",
    "ascii_letter": "r'[A-Za-z]'",
    "ascii_lowercase_letter": "r'[a-z]'",
    "ascii_uppercase_letter": "r'[A-Z]'",
    "punctuation": r"r'[!-/:-@\[\]-`{-~]'",  # nor has this
    "alphanum": "r'[0-9A-Z_a-z]'",
    "any_letter": r"r'\w'",
    "any_digit": r"r'\d'",
    "any_whitespace": r"r'\s'",
    "any_non_letter": r"r'\W'",
    "any_non_digit": r"r'\D'",
    "any_non_whitespace": r"r'\S'",
    "ascii_char": r"rb'[\x00-\x7f]'",
    **{name: repr(bytes([code])) for name, code in _CONTROL_CODES.items()},
    "ascii_control": " | ".join(f"<{name}>" for name in _CONTROL_CODES),
    "bit": "0 | 1",
    "byte": r"rb'[\x00-\xff]'",
    "utf8_continuation_byte": r"rb'[\x80-\xbf]'",
    "utf8_char1": r"rb'[\x00-\x7f]'",
    "utf8_char2": r"rb'[\xc2-\xdf]' <utf8_continuation_byte>",
    "utf8_char3": r"rb'[\xe0-\xef]' <utf8_continuation_byte>{2}",
    "utf8_char4": r"rb'[\xf0-\xf5]' <utf8_continuation_byte>{3}",
    "utf8_char": " | ".join(f"<utf8_char{length}>" for length in range(1, 5)),
    **{f"int{bits}": f"<byte>{{{bits // 8}}}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"<byte>{{{bits // 8}}}" for bits in (32, 64)},
    "fandango_dancer": r"'\N{DANCER}'",
}

PREDEFINED = {f"<_{name}>": body for name, body in _BODIES.items()} | {
    f"<{name}>": f"<_{name}>" for name in _BODIES
}
