<start> ::= <head> <body>
<head> ::= "(" <number> ("," <number>)* ")"
<body> ::= <number> | "[" <body> <body>? "]" | "{" <note> "}"
<note> ::= "!" | "?" <note>
<number> ::= <digit>{1,3} "."

where <head>..<digit> == "7"
where str(<body>..<number>)[0] in "123"
where exists <n> in <body>..<note>: len(str(<n>)) > 3
