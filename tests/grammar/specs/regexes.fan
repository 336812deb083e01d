<start> ::= <mail> " " <uuid> " " <quoted> " " <number> " " <mixed> <printable> <punctuation> <any_letter>
<mail> ::= r'^[\w.]{1,8}@(?:[a-z]+\.)+?(com|org)$'
<uuid> ::= r'[\da-f]{8}(-[\da-f]{4}){3}'
<quoted> ::= r'"([^"\\\n]|\\.)*"'
<number> ::= r'[-+]?(0|[1-9]\d*)(\.\d+)?([eE]\d{1,2})?'
<mixed> ::= r'(?i)[^a-y\s]\S\W\D'

where str(<mail>).startswith("root") and str(<mail>).endswith(".org")
where "needle" in str(<quoted>)
where len(str(<number>)) == 12
