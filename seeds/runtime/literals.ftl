text = { "\u00e9 \"quoted\"" } { { "nested" } } { -1.50 }
calls = { SHOW($x, 2, name: "value") } { ECHO(text) }
