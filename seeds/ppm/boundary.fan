# P1 to P6 at the edges of the format: the maxvals where a sample changes its width, leading zeros,
# each kind of whitespace, and comments. Every file is valid, unless VT or FF makes it unspecified.

<start> ::= <raw_gray> | <raw_colour> | <raw_bitmap> | <plain_gray> | <plain_colour> | <plain_bitmap>

<raw_gray>     ::= "P5" <size> <gap> <maxval> <space> <gray_bytes>
<raw_colour>   ::= "P6" <size> <gap> <maxval> <space> <colour_bytes>
<raw_bitmap>   ::= "P4" <size> <space> <packed_bits>
<plain_gray>   ::= "P2" <size> <gap> <maxval> <space> <gray_words>
<plain_colour> ::= "P3" <size> <gap> <maxval> <space> <colour_words>
<plain_bitmap> ::= "P1" <size> <space> <plain_bits>

<size>   ::= <gap> <width> <gap> <height>
<width>  ::= "1" | "2" | "3" | "8" | "9" | "02"
<height> ::= "1" | "2" | "001"
<maxval> ::= "255" | "1" | "256" | "65535" | "0255"

<gap>     ::= <space> | <space> <extra>{1,3}
<extra>   ::= <space> | <comment> | <comment> | <space> <space> | <comment> <space> | <rare>
<rare>    ::= <comment> <comment> | <space> <comment> | "\r\n" | <odd_space>
<space>   ::= " " | "\n" | "\t" | "\r"
<odd_space> ::= "\x0b" | "\x0c"
<comment> ::= "#" r'[ #0-9a-c]{0,4}' <line_end>
<line_end> ::= "\n" | "\r\n" | "\r"

<packed_bits> ::= <byte>+
<plain_bits>  ::= <plain_bit>+
<plain_bit>   ::= <zero_or_one> | <zero_or_one> <space>
<zero_or_one> ::= "0" | "1"

<gray_bytes>   ::= <sample_bytes>+
<colour_bytes> ::= <sample_bytes>+
<sample_bytes> ::= <narrow> | <wide>
<narrow>       ::= b"\x00" | b"\x01" | b"\n" | b"#" | b"\xff"
<wide>         ::= b"\x00\x00" | b"\x00\xff" | b"\x01\x00" | b"\n\n" | b"\xff\xff"

<gray_words>   ::= <word>+
<colour_words> ::= <word>+
<word>         ::= <value> <space>{1,2}
<value>        ::= "0" | "1" | "01" | "254" | "255" | "256" | "65535"

where len(<packed_bits>) == (int(<width>) + 7) // 8 * int(<height>)
where len(<plain_bits>) == int(<width>) * int(<height>)
where len(<gray_bytes>) == int(<width>) * int(<height>)
where len(<gray_words>) == int(<width>) * int(<height>)
where len(<colour_bytes>) == 3 * int(<width>) * int(<height>)
where len(<colour_words>) == 3 * int(<width>) * int(<height>)

where len(bytes(<sample_bytes>)) == (1 if int(<maxval>) < 256 else 2)
where bytes(<narrow>)[0] <= int(<maxval>)
where bytes(<wide>)[0] * 256 + bytes(<wide>)[1] <= int(<maxval>)
where int(<value>) <= int(<maxval>)
