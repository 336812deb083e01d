<start> ::= <record>{1,3} <table> <tree>
<record> ::= <length> <byte>{int(<length>)}
<length> ::= r'[0-9]'
<table> ::= <rows> "=" <body> ";"
<rows> ::= "2" | "5" | "11"
<body> ::= (<word> ","){int(<rows>) - 1} "."{1, int(<rows>)}
<word> ::= r'[a-z]{1,3}'
<tree> ::= "x" | "[" <arity> <tree>{int(<arity>)} "]"
<arity> ::= r'[0-3]'
