<start> ::= <size> <greeting> <fandango_dancer> <name>
<size> ::= <digit>{2}
<greeting> ::= ("é" | "a" | r'[α-ω]' | r'[\u4e00-\u9fff]')+
<name> ::= r'[^,]+'

where len(str(<greeting>)) == 7
where int(<size>) == len(str(<greeting>).encode("utf-8"))
where str(<name>) == "Zoë"
