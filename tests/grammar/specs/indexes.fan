<start> ::= <code> "-" <pair> "-" <word>
<code> ::= <ascii_uppercase_letter>{8}
<pair> ::= <half> ":" <half>
<half> ::= <digit>{4}
<word> ::= r'[a-z]{6,9}'

where <code>[0] == "Q"
where str(<code>[2:6]) == "WXYZ"
where str(<code>[-1]) == str(<code>[1])
where int(<pair>[0]) == int(<pair>[2]) + 1
where <pair>[0]..<digit> != "0"
where str(<word>)[1:4] == "uzz"
