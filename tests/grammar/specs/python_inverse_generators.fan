def sealed(text):
    return text + str(sum(map(int, text)) % 7)

<start> ::= "#" <ticket>
<ticket> ::= <serial> <seal> := sealed(str(<serial>))
<serial> ::= <digit>{4} := str(<ticket>)[:-1]
<seal> ::= r'[0-6]'
