# Lengths before and after their data, in decimal, hex and binary, and one that counts itself.
<start> ::= <total> ":" <netstring> <chunk> <packet>
<total> ::= <digit>{1,3}
<netstring> ::= <size> ":" <text> ","
<size> ::= "0" | r'[1-9][0-9]*'
<text> ::= r'[a-z ]*'
<chunk> ::= <hex_size> "\r\n" <chunk_data> "\r\n"
<hex_size> ::= r'[0-9A-F]{2}'
<chunk_data> ::= <ascii_letter>{1,20}
<packet> ::= <payload> <trailer>
<payload> ::= <byte>{0,12}
<trailer> ::= <byte>{2}

where int(<size>) == len(str(<text>))
where len(<chunk_data>) == int(str(<hex_size>), 16)
where int.from_bytes(bytes(<trailer>), "little") == 2 * len(bytes(<payload>)) + 1
where int(<total>) == len(bytes(<start>))
