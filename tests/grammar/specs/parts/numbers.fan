<start> ::= <number>
<number> ::= <digit>{1,3}
<unit> ::= "overridden"
where int(<number>) > 100
