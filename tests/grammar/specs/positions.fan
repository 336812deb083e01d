<start> ::= "begin;" <step>{2,5}
<step> ::= <open> | <close>
<open> ::= "open " <door> ";"
<close> ::= "close " <door> ";"
<door> ::= "a" | "b"
where |<close>| >= 1
where forall <c> in <close>: exists <o> in <open>: str(<o>.<door>) == str(<c>.<door>) and is_before(<start>, <o>, <c>)
