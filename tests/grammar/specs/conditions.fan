<start> ::= <message>{1,3} <amounts> <date>
<message> ::= <kind> ":" <argument> ";"
<kind> ::= "GET" | "PUT" | "NOP" | <never>
<never> ::= <digit>{4}
<argument> ::= r'[a-z/]*'
<amounts> ::= <amount>{4}
<amount> ::= <digit>{3} ","
<date> ::= <month> "/" <day>
<month> ::= <digit>{2}
<day> ::= <digit>{2}

where forall <m> in <message>: not <m>.<kind> == "PUT" or len(str(<m>.<argument>)) == 16
where forall <m> in <message>: <m>.<kind> != "NOP" or <m>.<argument> == ""
where int(<never>) > 9999
where sum(int(str(a)[:3]) for a in *<amount>) == 1000
where 1 <= int(<month>) <= 12
where 28 <= int(<day>) <= (28 if int(<month>) == 2 else 30)
