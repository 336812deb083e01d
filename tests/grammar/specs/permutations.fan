<start> ::= "<img" [[ <source> <width> (" hidden" | " inert") ]] ">"
<source> ::= " src=" r'[a-z]{1,5}'
<width> ::= " width=" <pixels>
<pixels> ::= r'[1-9][0-9]{0,2}'
where int(<pixels>) == 10 * len(str(<source>))
