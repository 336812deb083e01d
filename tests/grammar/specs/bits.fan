<start> ::= <version> <words> <flags> <offset> <options> <parity> <padding>
<version> ::= <bit>{4}
<words> ::= <bit>{4}
<flags> ::= 0 <bit> <bit>
<offset> ::= <bit>{13}
<options> ::= <byte>*
<parity> ::= <bit>
<padding> ::= 0{7}

where <version> == 4 or <version> == 6
where 1 <= int(<words>) <= 5
where len(bytes(<options>)) == 2 * int(<words>)
where int(<offset>) % 512 == 3
where int(<parity>) == <offset>.to_bits().count("1") % 2
