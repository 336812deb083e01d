# Nested type-length-value chunks, each with a sum; and a Luhn digit, which no formula gives directly.
<start> ::= <chunk>{1,3} <card>
<chunk> ::= <length> <content> <sum>
<length> ::= <byte>
<content> ::= b"L" <byte>{0,6} | b"N" <chunk>
<sum> ::= <byte>
<card> ::= <digit>{8}

where forall <c> in <chunk>:
    bytes(<c>.<sum>) == bytes([sum(bytes(<c>.<length>) + bytes(<c>.<content>)) % 256])
where forall <c> in <chunk>: ord(bytes(<c>.<length>)) == len(bytes(<c>.<content>))
where sum(sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(str(<card>))) % 10 == 0
