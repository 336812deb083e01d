-J80XjBC6 = -
    .h
 = { accO.b }
a = { -qn }
