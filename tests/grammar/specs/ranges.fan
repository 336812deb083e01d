<start> ::= <port> " " <narrow> " " <signed> " " <low> "-" <high> " " <a> "+" <b> " " <multiple> " " <code>
<port> ::= <digit>{1,5}
<narrow> ::= <digit>+
<signed> ::= "-"? r'[1-9][0-9]*'
<low> ::= <digit>{6}
<high> ::= <digit>{6}
<a> ::= <digit>{1,4}
<b> ::= <digit>{1,4}
<multiple> ::= r'[1-9][0-9]*'
<code> ::= <digit>{3}

where 1024 <= int(<port>) <= 65535
where int(<narrow>) > 1000000000 and int(<narrow>) < 1000000010
where -70000 < int(<signed>) < -69000
where int(<low>) < int(<high>) and int(<high>) - int(<low>) <= 10
where int(<a>) + int(<b>) == 5000
where int(<multiple>) % 97 == 1 and int(<multiple>) > 10 ** 6
where int(<code>) in (200, 404, 503)
