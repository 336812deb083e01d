-inner = { $x }{ $hidden }
-outer = { $x }{ -inner(x: 2) }{ plain }
plain = { $x }
    .label = { plain }
caller = { $x }{ -outer(x: 1) }{ $x }{ plain.label }
