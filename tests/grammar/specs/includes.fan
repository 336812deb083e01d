include("numbers.part")

<start> ::= <number> <unit>
<unit> ::= "km" | "m"
<digit> ::= "1" | "5" | "9"
