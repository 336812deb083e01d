import base64
import random
import struct
import zlib


def crc(data):
    return struct.pack(">I", zlib.crc32(data))


<start> ::= <age> "," <encoded> "," <chunk>
<age> ::= <digit>+ := str(random.randint(1, 120))
<encoded> ::= r'[A-Za-z0-9+/=]+' := base64.b64encode(bytes(<secret>)).decode()
<secret> ::= <digit>{3,6} := base64.b64decode(str(<encoded>)).decode()
<chunk> ::= <size> <data> <crc>
<size> ::= <byte>{2}
<data> ::= <byte>{0,9}
<crc> ::= <byte>{4}

where int(<age>) >= 18
where int(<secret>) % 1000 == 123
where struct.unpack(">H", bytes(<size>))[0] == len(<data>)
where <crc> == crc(bytes(<size>) + bytes(<data>))
