# Undefined names of both kinds, and a ring through a term and an attribute.
lost = { nowhere } { -nowhere } { F(elsewhere.label) }
first = { -second }
-second = { third.label }
third =
    .label = { first }
mirror = { mirror }
