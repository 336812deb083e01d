<start> ::= <element> " " <password> "=" <confirmation> " " <left> "/" <right>
<element> ::= "<" <opening> ">" (<element>{1,2} | r'[a-z]{0,3}') "</" <closing> ">"
<opening> ::= <name>
<closing> ::= <name>
<name> ::= r'[a-z][a-z0-9]{0,7}'
<password> ::= r'[A-Za-z0-9]{8,12}'
<confirmation> ::= <alphanum>+
<left> ::= "a" | "b"
<right> ::= "a" | "b"

where forall <e> in <element>: <e>.<opening>.<name> == <e>.<closing>.<name>
where str(<confirmation>) == str(<password>)
where str(<left>) != str(<right>)
