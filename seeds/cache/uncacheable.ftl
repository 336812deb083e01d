circle = { circle } { absent }
clock = { NOW() } { SHOW($x) }
