# Every variable that is used is declared, no two declarations share a name, and two values must occur.
<start> ::= <declaration>{2,4} <use>{1,4}
<declaration> ::= "let " <id> "=" <value> ";"
<use> ::= "print " <id> ";"
<id> ::= r'[a-z]{3}'
<value> ::= <digit>{1,4}

where forall <u> in <use>: exists <d> in <declaration>: str(<u>.<id>) == str(<d>.<id>)
where len(set(str(name) for name in *<declaration>.<id>)) == len(*<declaration>)
where exists <v> in <start>..<value>: int(<v>) == 4242
where any(int(v) == 7 for v in *<value>)
where all(int(<v>) % 2 == 0 or int(<v>) < 100 for <v> in *<value>)
