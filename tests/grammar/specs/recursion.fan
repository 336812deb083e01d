<start> ::= <sum> "=" <nest> "=" <words>
<sum> ::= <sum> "+" <product> | <product>
<product> ::= <factor> "*" <product> | <factor>
<factor> ::= "(" <sum> ")" | r'[1-9][0-9]?'
<nest> ::= "" | "{" <nest> "}"
<words> ::= <word> (" " <words>)?
<word> ::= r'[a-z]+'

where len(str(<start>.<sum>)) == 41
where str(<start>.<nest>).count("{") == 9
where len(str(<start>.<words>).split()) == 6
