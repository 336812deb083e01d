# Generators that need no Python. <hex> and <plain> are each other's inverse, as Fandango's parser requires.
<start> ::= <magic> <length> ":" <hex>
<magic> ::= r'[A-Z]+' := "HEX" + "X" * 2
<length> ::= <digit>+ := "0"
<hex> ::= <hexdigit>* := bytes(<plain>).hex()
<plain> ::= <ascii_lowercase_letter>+ := bytes.fromhex(str(<hex>)).decode()

where str(<plain>).startswith("ab")
where int(<length>) == len(str(<hex>))
