<start> ::= <row> <row>
<row> ::= "|" (<cell> "|"){1,3}
<cell> ::= "x" | "o" | <digit>
where "x" in <row>.descendant_values()
where sum(child.is_non_terminal for child in <row>.children) >= 2
where <row>.children_values()[1] != "o"
