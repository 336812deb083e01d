<start> ::= <load> "kg/" <route>
<load> ::= r'[1-9][0-9]{0,5}'
<route> ::= r'[NESW]+'
where int(<load>) <= 40000
maximizing int(<load>)
minimizing len(str(<route>))
