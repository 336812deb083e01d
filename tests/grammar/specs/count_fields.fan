<start> ::= <count> "|" <list> "|" <fields> "|" <csv>
<count> ::= r'[1-9][0-9]'
<list> ::= <item> | <item> "," <list>
<item> ::= r'[a-c]{1,2}'
<fields> ::= r'[2-6]'
<csv> ::= <row>{2,4}
<row> ::= <cell> (";" <cell>)* "\n"
<cell> ::= <digit>{1,2}

where int(<count>) < 25
where len(*<item>) == int(<count>)
where forall <r> in <row>: |<r>.<cell>| == int(<fields>)
