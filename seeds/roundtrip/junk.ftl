draft = kept
broken = { ?

# A note

sent = kept too
